"""The other spellings of one word of a name, and the keys by which two spellings are known to be the same word."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from anyascii import anyascii

from pii_trace.forms.folding import fold_word
from pii_trace.forms.han import simplified
from pii_trace.forms.inflection import CASES, decline, inflected_forms, lemmas_of, masculines
from pii_trace.forms.lexicon import frequency, is_given, is_popular, names, table
from pii_trace.forms.names import with_particles
from pii_trace.forms.scripts import TO_KATAKANA, language_for, script_of

DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "ё": "е", "ى": "ي"})
CYRILLIC = {letter: anyascii(letter) for letter in map(chr, range(ord("а"), ord("я") + 1))}
# Cyrillic has many romanisations. These cover everyday use, passports, and the Ukrainian and scholarly ones.
ROMANISATIONS = [
    str.maketrans(CYRILLIC | dict(pair.split(":") for pair in scheme.split()))
    for scheme in (
        "й:y х:kh ю:yu я:ya ё:e ь: ъ:",
        "й:i х:kh ю:iu я:ia ё:e ь: ъ:",
        "й:y х:h ю:yu я:ya ё:yo ц:c щ:sch ь:y ъ:",
        "й:y х:kh ю:yu я:ya ё:yo ь: ъ:",
        "й:j х:h ю:ju я:ja ё:jo ц:c ь: ъ:",
        "й:i г:h и:y х:kh ю:iu я:ia є:ie ї:i ь:",
        "й:y г:h и:y х:kh ю:yu я:ya є:ye ї:yi ь:",
    )
]
BARE_SURNAME = re.compile(r"(?:[od]['’]|ال)(\w{5,})")  # "O'Neill" is also "Neill", and Arabic drops its article
GREEK = {"μπ": "b", "ντ": "d", "ου": "ou", "χ": "ch", "ευ": "ev", "αυ": "av", "γγ": "ng"}
SOUNDS = str.maketrans("cqgjzfvxd", "kkkksbbst", "aeiouyhw'`")


def romanise(word: str, language: str) -> str:
    """The usual spelling of a name in plain Latin letters, as in an email address."""
    language, lower = language_for(word, language), word.lower()
    if latin := names(language).latin.get(fold_word(word)):
        return latin
    if script_of(word) == "CYRILLIC":
        lower = re.sub("[иы]й$", "y", lower) if language != "uk" else lower
        lower = re.sub("[иі]я$", "ia", re.sub("ь(?=[её])", "y", lower)).translate(
            ROMANISATIONS[-1 if language == "uk" else 0]
        )
    elif language == "de":
        lower = lower.translate(DIGRAPHS)
    elif language == "el":
        lower = re.sub("^μπ|^ντ|ου|χ|ευ|αυ|γγ", lambda letters: GREEK[letters[0]], fold_word(lower))
    return re.sub("[^a-z]", "", anyascii(lower).lower()).capitalize()


@lru_cache(maxsize=50_000)
def spellings(word: str, language: str) -> tuple[str, ...]:
    """Every way to write a word: as it is, inflected, with its accents spelled out, and in Latin letters."""
    forms = [word, *_variants(word, language), *inflected_forms(word, language)]
    for reading in lemmas_of(word, language):
        forms += _variants(reading.lemma, language)
    nicknames = [name for group in _nickname_groups(word, language) for name in group]
    for name in nicknames:
        forms += [name, *inflected_forms(name, language)]
    for name in dict.fromkeys([*_lemmas(word, language), *nicknames]):
        forms += _pet_names(name, language_for(word, language))
    return tuple(dict.fromkeys(form.lower() for form in forms))


@lru_cache(maxsize=50_000)
def keys_of(word: str, language: str) -> frozenset[str]:
    """Two words that share a key are one name, whatever their case, gender, accents or script."""
    bases = {word, *_behind_pet_name(word, language)}
    bases |= {group[0] for base in bases for group in _nickname_groups(base, language)}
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
    groups = names(language_for(word, language)).nicknames
    return [group for lemma in _lemmas(word, language) for group in groups.get(lemma, ())]


def _lemmas(word: str, language: str) -> list[str]:
    return list(dict.fromkeys([word.lower(), *(reading.lemma for reading in lemmas_of(word, language))]))


def _pet_names(name: str, language: str) -> Iterator[str]:
    """What is made from a given name with an ending, like "Juanito", unless that is a word or another name."""
    if not _pet_endings(language) or not is_given(name, language):
        return
    for pet in (name.rstrip("aoeая") + ending for ending in _pet_endings(language)):
        if len(pet) > max(2, 6 - len(name)) and frequency(pet, language) < 3.5 and not is_popular(pet, language):
            yield pet
            cases = CASES.get(language, ()) if pet.endswith(("a", "а")) else ()
            yield from (decline(pet, "f", "given", case, language) for case in cases)


def _behind_pet_name(word: str, language: str) -> set[str]:
    language = language_for(word, language)
    if not _pet_endings(language) or is_popular(word, language):
        return set()
    stems = (pet.removesuffix(ending) for pet in _lemmas(word, language) for ending in _pet_endings(language))
    options = {stem + vowel for stem in stems for vowel in ("", *"aoeая")}
    return {name for name in options if word.lower() in _pet_names(name, language)}


@cache
def _pet_endings(language: str) -> list[str]:
    return [ending.strip("-") for ending in table("words").get(language, {}).get("pet_endings", "").split()]


@lru_cache(maxsize=50_000)
def _variants(word: str, language: str) -> list[str]:
    lower, script = word.lower(), script_of(word)
    if lower.isascii() and lower.isalpha():
        return []
    home = language_for(word, language)
    variants = [lower.translate(DIGRAPHS), simplified(lower, home)]
    if not lower.isalpha():  # SQL doubles an apostrophe
        variants += [lower.replace("-", ""), *(re.sub("['’]+", mark, lower) for mark in ("", "'", "''"))]
    if bare := BARE_SURNAME.fullmatch(lower):
        variants.append(bare[1])
    if kana := names(home).kana.get(word):
        variants += [kana, kana.translate(TO_KATAKANA), anyascii(kana)]
    if script in ("LATIN", "CYRILLIC", "GREEK", "HANGUL") or home == "zh" or fold_word(word) in names(home).latin:
        variants.append(romanise(word, language))
    if script == "GREEK":
        variants.append(anyascii(lower))
    if script == "CYRILLIC":
        latin = set(map(anyascii, {lower.translate(scheme) for scheme in ROMANISATIONS}))
        latin |= {re.sub("^i(?=[aeu])", "y", form) for form in latin}  # as in Ukrainian passports
        variants += sorted(
            latin | {form.replace("ks", "x") for form in latin} | {re.sub("ii$", "i", form) for form in latin}
        )
    return [variant for variant in variants if variant]
