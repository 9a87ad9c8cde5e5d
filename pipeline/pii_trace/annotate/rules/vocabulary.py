"""The cue words of each language, read from words/, and the shared lists in lists.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

from pii_trace.forms.folding import fold_word

FOLDER = Path(__file__).parent
# Thai, kana, Han and Hangul: words run on, or take particles, with no space between.
UNSPACED = "\u0e00-\u0e7f\u3005-\u3007\u3012\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"  # of the other scripts; needs regex.V1
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
LABELLING = {"name", "role", "heading", "lead", "title", "phone", "email", "address", "postcode", "number", "reference"}
LABELLING |= {"device", "handle", "password", "pin", "birth"}


@cache
def vocabulary() -> dict[str, dict[str, list[str]]]:
    """Folded phrases by language and kind. A `*` at either end lets the word go on there."""
    return {path.stem: _read(path) for path in sorted((FOLDER / "words").glob("*.toml"))}


@cache
def words(kind: str, language: str) -> frozenset[str]:
    """English is always included: it turns up in chats of every language."""
    return frozenset(word for code in ("en", language) for word in vocabulary().get(code, {}).get(kind, ()))


@cache
def relatives(language: str) -> frozenset[str]:
    return frozenset(word for phrase in words("kin", language) for word in phrase.split() if len(word) > 2)


def is_unspaced(text: str) -> bool:
    """Whether it opens in a script that sets no spaces around a name."""
    return bool(UNSPACED_RUN.match(text))


def is_label(word: str, language: str) -> bool:
    """Whether a word names a field or addresses a person, and so is not a name itself."""
    return bool(_labels(language).fullmatch(word))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name])


@cache
def _labels(language: str) -> re.Pattern[str]:
    phrases = sorted({phrase for kind in LABELLING for phrase in words(kind, language)})
    phrases += sorted(relatives(language))
    return re.compile("|".join(re.escape(phrase).replace(r"\*", r"\w{0,8}") for phrase in phrases))


@cache
def _lists() -> dict[str, list[str]]:
    return _read(FOLDER / "lists.toml")


def _read(path: Path) -> dict[str, list[str]]:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return {key: [phrase.strip() for phrase in fold_word(line).split(",")] for key, line in table.items()}
