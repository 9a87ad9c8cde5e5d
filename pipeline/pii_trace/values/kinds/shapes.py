"""Random text of the same shape as another, in any script."""

import random
import unicodedata
from functools import cache

import regex

from pii_trace.forms.scripts import cased_like, script_of

# A letter is replaced by another of its row, so that words stay pronounceable and plates stay plates.
ALPHABETS = (
    "aeiou",
    "bcdfghklmnprstvwz",
    "аеиоуя",
    "бвгдзклмнпрстхш",
    "αεηιοω",
    "βγδκλμνπρτφχ",
    "אבגדהזחטלסקרשת",
    "بتجحدرزسشصطعفقكلمنه",
    "कगचजटडतदनपबमयरलवसह",
    "ािीुूेो",
    "কগচজটডতদনপবমরলসহ",
    "ািীুূে",
    "กขคงจชดตทนบปพมยรลวสห",
    "ัิีึุู",
    "เแโไ",
    "あいうえおかきくけこさしすせそたちつてとなにのはひまみむもやゆよらりるれわ",
    "アイウエオカキクケコサシスセソタチツテトナニノハヒマミムモヤユヨラリルレワ",
    "가나다라마거너더러머버서어저고노도로모보소조구누두루무부수우주",
    "강경광권근금남대덕동명문미민백산상석선성송순신안양연영용원은인재정중진창천청태평한해현화",
    "安宝北昌春川大福光海和江金京康林明南平青清山松泰天田文西新星永玉元中",  # shared by Chinese and Japanese
)
SYMBOLS = "!#%*+@~"  # none of them ends a string, a field or a cell
EMOJI = "🌲🌵🍀🍋🍒🐝🐢🐬🎈🎲🔔🚲"
COMMON_LETTERS = 30  # a Unicode block starts with its alphabet, and ends with rare and obsolete letters
FULL_WIDTH = 0xFEE0
SIGNIFICANT = regex.compile(r"[\p{L}\p{M}\p{N}]")
JSON_NUMBER = regex.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?")


def same_shape(text: str, rng: random.Random) -> str:
    """Other letters and digits of the same script and case, around the same punctuation. Never the text itself."""
    if not SIGNIFICANT.search(text):
        return _other_symbols(text, rng)
    is_number = JSON_NUMBER.fullmatch(text)
    characters = []
    for index, character in enumerate(text):
        if character.isdecimal():
            leads = not text[index - 1 : index].isdecimal() and text[index + 1 : index + 2].isdecimal()
            characters.append(styled(other_digit(str(int(character)), rng, leads), character))
        elif SIGNIFICANT.match(character) and not is_number:
            characters.append(styled(other_letter(character, rng), character))
        else:
            characters.append(character)
    drawn = "".join(characters)
    return drawn if drawn.casefold() != text.casefold() else same_shape(text, rng)


def other_digit(digit: str, rng: random.Random, leads: bool = False) -> str:
    """A leading digit is zero only if it was: padding stays padding, and a bare JSON number stays valid."""
    if leads:
        return digit if digit == "0" else rng.choice("123456789")
    return rng.choice("0123456789")


def other_letter(letter: str, rng: random.Random) -> str:
    return rng.choice(_letters_like(letter))


def styled(new: str, like: str) -> str:
    """A digit or a lower-case letter in the digits, case and width of the character `like`."""
    if new.isdecimal() and like.isdecimal():
        return chr(ord(like) - int(like) + int(new))
    if like.isupper():
        new = new.upper()
    return chr(ord(new) + FULL_WIDTH) if "！" <= like <= "～" and len(new) == 1 and new.isascii() else new


def styled_number(digits: str, like: str) -> str:
    return "".join(styled(digit, like[0]) for digit in digits)


def in_case_of(old: str, word: str) -> str:
    """A word of any case, in capitals, in lower case or with a capital, as `old` is."""
    return cased_like(old, word[:1].upper() + word[1:])


def ordinal_ending(number: int) -> str:
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


@cache
def _letters_like(letter: str) -> str:
    plain = unicodedata.normalize("NFKC", letter).lower()[0]
    base = unicodedata.normalize("NFD", plain)[0]
    if base.isdecimal():
        return "123456789".replace(base, "")
    rows = [row for row in ALPHABETS if plain in row or base in row]
    kind = script_of(plain), unicodedata.category(plain)
    rows = rows or [row for row in ALPHABETS if (script_of(row[0]), unicodedata.category(row[0])) == kind][-1:]
    if rows:
        return rows[0].replace(plain, "")
    block = map(chr, range(ord(plain) & ~0x7F, (ord(plain) | 0x7F) + 1))
    others = [
        other
        for other in block
        if (script_of(other), unicodedata.category(other)) == kind
        and other.casefold() != plain.casefold()
        and not unicodedata.decomposition(other)
    ]
    return "".join(others[:COMMON_LETTERS]) or ALPHABETS[1]


def _other_symbols(text: str, rng: random.Random) -> str:
    drawn = "".join(
        character
        if character.isspace() or character in "\"',|\\"
        else rng.choice((EMOJI if unicodedata.category(character) == "So" else SYMBOLS).replace(character, ""))
        for character in text
    )
    return drawn if drawn != text else text + rng.choice(SYMBOLS)
