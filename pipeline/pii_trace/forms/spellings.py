"""The other spellings of one word of a name, and the keys by which two spellings are known to be the same word."""

import re
from functools import lru_cache

from anyascii import anyascii

from pii_trace.forms.folding import fold_word
from pii_trace.forms.inflection import inflected_forms, lemmas_of, masculines
from pii_trace.forms.lexicon import names
from pii_trace.forms.names import with_particles
from pii_trace.forms.scripts import language_for, script_of

DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "ё": "е", "ى": "ي"})
# Cyrillic has many romanisations. These cover everyday use, passports, and the Ukrainian and scholarly ones.
ROMANISATIONS = [
    str.maketrans(dict(pair.split(":") for pair in scheme.split()))
    for scheme in (
        "й:y х:kh ю:yu я:ya ё:e ь: ъ:",
        "й:i х:kh ю:iu я:ia ё:e ь: ъ:",
        "й:y х:h ю:yu я:ya ё:yo ц:c щ:sch ь:y ъ:",
        "й:j х:h ю:ju я:ja ё:jo ц:c ь: ъ:",
        "й:i г:h и:y х:kh ю:iu я:ia є:ie ї:i ь:",
        "й:y г:h и:y х:kh ю:yu я:ya є:ye ї:yi ь:",
    )
]
SOUNDS = str.maketrans("cqgjzfvxd", "kkkksbbst", "aeiouyhw'`")


def romanise(word: str, language: str) -> str:
    """The usual spelling of a name in plain Latin letters, as in an email address."""
    language, lower = language_for(word, language), word.lower()
    if latin := names(language).latin.get(fold_word(word)):
        return latin
    if script_of(word) == "CYRILLIC":
        lower = re.sub("[иы]й$", "y", lower) if language != "uk" else lower
        lower = re.sub("[иі]я$", "ia", re.sub("ь(?=[её])", "y", lower)).translate(
            ROMANISATIONS[5 if language == "uk" else 0]
        )
    elif language == "de":
        lower = lower.translate(DIGRAPHS)
    elif language == "el":
        lower = fold_word(lower).replace("ου", "ou").replace("χ", "ch").replace("ευ", "ev").replace("αυ", "av")
    return re.sub("[^a-z]", "", anyascii(lower).lower()).capitalize()


@lru_cache(maxsize=50_000)
def spellings(word: str, language: str) -> tuple[str, ...]:
    """Every way to write a word: as it is, inflected, with its accents spelled out, and in Latin letters."""
    forms = [word, *_variants(word, language), *inflected_forms(word, language)]
    for reading in lemmas_of(word, language):
        forms += _variants(reading.lemma, language)
    for name in (name for group in _nickname_groups(word, language) for name in group):
        forms += [name, *inflected_forms(name, language)]
    return tuple(dict.fromkeys(form.lower() for form in forms))


@lru_cache(maxsize=50_000)
def keys_of(word: str, language: str) -> frozenset[str]:
    """Two words that share a key are one name, whatever their case, gender, accents or script."""
    bases = {word, *(group[0] for group in _nickname_groups(word, language))}
    for lemma, gender, role, _, _ in lemmas_of(word, language):
        bases |= {
            lemma,
            *(masculines(lemma, language_for(word, language)) if (gender, role) == ("f", "surname") else ()),
        }
    return frozenset(fold_word(form) for base in bases for form in (base, *_variants(base, language)))


def keys_in_name(word: str, name: str, language: str) -> frozenset[str]:
    """The keys of a word, with those that its particles in `name` add: "vandijk" is "van Dijk"."""
    return keys_of(word, language) | {form for form, surname in with_particles(name, language) if surname == word}


def same_word(keys: frozenset[str], others: frozenset[str]) -> bool:
    """Two words of other scripts are not the same for sharing a romanisation: 王 and 汪 are both "Wang"."""
    shared = keys & others
    return bool(shared) and (
        not all(map(str.isascii, shared)) or all(map(str.isascii, keys)) or all(map(str.isascii, others))
    )


def skeleton(word: str) -> str:
    """The rough consonants of a word, which is all that Arabic, Hebrew or Hindi share with their romanisations."""
    return re.sub(r"(.)\1+", r"\1", anyascii(word).lower().replace("p", "b").translate(SOUNDS))


def _nickname_groups(word: str, language: str) -> list[list[str]]:
    """A formal name with its nicknames, for each that the word is one of."""
    lemmas = {word.lower(), *(reading.lemma for reading in lemmas_of(word, language))}
    return [group for group in names(language_for(word, language)).nicknames if not lemmas.isdisjoint(group)]


def _variants(word: str, language: str) -> list[str]:
    lower, script = word.lower(), script_of(word)
    if lower.isascii():
        return [lower.replace("'", ""), re.sub("'+", "'", lower), re.sub("'+", "''", lower)]  # SQL doubles it
    variants = [re.sub("['’]", "", lower), lower.translate(DIGRAPHS)]
    home = language_for(word, language)
    if script in ("LATIN", "CYRILLIC", "GREEK", "HANGUL") or home == "zh" or fold_word(word) in names(home).latin:
        variants.append(romanise(word, language))
    if script == "CYRILLIC":
        latin = {anyascii(lower.translate(scheme)) for scheme in ROMANISATIONS}
        variants += sorted(
            latin | {form.replace("ks", "x") for form in latin} | {re.sub("ii$", "i", form) for form in latin}
        )
    return [variant for variant in variants if variant]
