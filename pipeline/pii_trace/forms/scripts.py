"""Tell the script of a text, and where its words end."""

import re
import unicodedata
from functools import cache, lru_cache

# The languages written in each script other than Latin. The first stands in when the conversation is in none of them.
LANGUAGES = {
    "CYRILLIC": ("ru", "uk", "bg", "mk", "sr", "be", "kk", "ky", "mn"),
    "GREEK": ("el",),
    "HEBREW": ("he",),
    "ARABIC": ("ar", "fa", "ur"),
    "DEVANAGARI": ("hi", "mr", "ne"),
    "BENGALI": ("bn",),
    "THAI": ("th",),
    "CJK": ("zh", "ja"),
    "HIRAGANA": ("ja",),
    "KATAKANA": ("ja",),
    "HANGUL": ("ko",),
    "ARMENIAN": ("hy",),
    "GEORGIAN": ("ka",),
    "GUJARATI": ("gu",),
    "ORIYA": ("or",),
    "SINHALA": ("si",),
    "TAMIL": ("ta",),
}
NOT_LATIN = frozenset(language for languages in LANGUAGES.values() for language in languages)
UNSPACED = frozenset({"CJK", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"})
KANA = ("HIRAGANA", "KATAKANA")
TO_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
VIETNAMESE = re.compile("[ơưẠ-ỹ]", re.IGNORECASE)
ALIASES = {"IDEOGRAPHIC": "CJK", "KATAKANA-HIRAGANA": "KATAKANA", "COMBINING": "LATIN", "MODIFIER": "LATIN"}


@cache
def letter_script(character: str) -> str:
    """The script of a letter or vowel sign, "DIGIT" for a digit, and "" for anything else."""
    if character.isdecimal():
        return "DIGIT"
    if not character or unicodedata.category(character)[0] not in "LM":
        return ""
    script = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "CJK").split()[0]
    return ALIASES.get(script, script)


@lru_cache(maxsize=50_000)
def script_of(text: str) -> str:
    """The script of the first letter, or ""."""
    for character in text:
        if (script := letter_script(character)) not in ("", "DIGIT"):
            return script
    return ""


@lru_cache(maxsize=50_000)
def language_for(word: str, language: str) -> str:
    """The language that a word is most likely in, given its script and the conversation's language."""
    script = script_of(word)
    if script == "LATIN" and VIETNAMESE.search(word):
        return "vi"
    if script == "LATIN":
        return "en" if language in NOT_LATIN or language == "und" else language
    languages = LANGUAGES.get(script, (language,))
    if script == "CYRILLIC" and language not in languages[1:] and not set("іїєґ").isdisjoint(word.lower()):
        return "uk"
    return language if language in languages else languages[0]


def splits_word(text: str, index: int) -> bool:
    """Whether a cut before `text[index]` falls inside a word or a number. In unspaced scripts nobody can tell."""
    if not 0 < index < len(text):
        return False
    script = letter_script(text[index])
    if script in UNSPACED:
        return unicodedata.category(text[index])[0] == "M"
    return bool(script) and script == letter_script(text[index - 1])


def has_case(text: str) -> bool:
    return text.lower() != text.upper() and script_of(text) != "GEORGIAN"


def cased_like(model: str, text: str) -> str:
    """`text` in capitals or in lower case if `model` is, and otherwise as it is."""
    if model.isupper() and sum(map(str.isalpha, model)) > 1:
        capitals = text.upper()
        if script_of(text) == "GREEK":  # Greek capitals take no accent
            return unicodedata.normalize("NFC", unicodedata.normalize("NFD", capitals).replace("\u0301", ""))
        return capitals
    return text.lower() if model.islower() else text
