"""Random text of the same shape as another, in any script."""

import random
import unicodedata
from functools import cache
from itertools import cycle

import regex

from pii_trace.forms.escapes import TO_FULL_WIDTH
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
SIGNIFICANT = regex.compile(r"[\p{L}\p{M}\p{N}]")
PIECE = regex.compile(
    r"""\d++ | (?P<exponent>(?<=^-?\d{1,30}(?:\.\d{1,30})?)[eE](?=[-+]?\d{1,3}$))
      | (?P<word>[A-Z]?[a-z]{4,}+ | [А-Я]?[а-я]{4,}+) | [\p{L}\p{M}\p{N}]""",
    regex.VERBOSE,
)
JSON_NUMBER = regex.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?")


def same_shape(text: str, rng: random.Random) -> str:
    """Other letters and digits of the same script and case, around the same punctuation. Never the text itself."""
    if not SIGNIFICANT.search(text):
        return _other_symbols(text, rng)
    drawn = PIECE.sub(lambda piece: _other_piece(piece, rng), text)
    return drawn if drawn.casefold() != text.casefold() else same_shape(text, rng)


def styled(new: str, like: str) -> str:
    """A digit or a lower-case letter in the digits, case and width of the character `like`."""
    if new.isdecimal() and like.isdecimal():
        return chr(ord(like) - int(like) + int(new))
    if like.isupper():
        new = new.upper()
    return new.translate(TO_FULL_WIDTH) if "！" <= like <= "～" else new


def styled_number(number: str, like: str) -> str:
    """The number in the digits that `like` starts with."""
    return "".join(styled(each, like[0]) if each.isdecimal() else each for each in number)


def in_case_of(old: str, word: str) -> str:
    """A word of any case, in capitals, in lower case or with a capital, as `old` is."""
    return cased_like(old, word[:1].upper() + word[1:])


def ordinal_ending(number: int) -> str:
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _other_piece(piece: regex.Match[str], rng: random.Random) -> str:
    old = piece[0]
    if old.isdecimal():
        # Padding stays, and no number gains a leading zero, so that bare JSON numbers stay valid.
        zeros = next((index for index, digit in enumerate(old) if int(digit)), len(old))
        zeros = min(zeros, max(len(old) - 4, len(old) > 1))
        pools = ["0"] * zeros + ["0123456789".replace(str(int(digit)), "") for digit in old[zeros:]]
        pools[zeros] = pools[zeros].lstrip("0") if len(old) > 1 else pools[zeros]
        new = "".join(map(rng.choice, pools))
    elif piece["exponent"]:
        return old
    elif piece["word"]:  # consonants and vowels in turn, wherever the word had its own
        vowels, consonants = (row for row in ALPHABETS if script_of(row) == script_of(old))
        new = "".join(
            rng.choice(row.replace(letter, "")) for letter, row in zip(old.lower(), cycle((consonants, vowels)))
        )
    else:
        new = rng.choice(_letters_like(old))
    return "".join(map(styled, new, old, strict=False))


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
