"""Read a phone number, an account number, a secret or another id apart from its spelling, and group the readings."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import phonenumbers
import regex

from pii_trace.forms.folding import Folded, fold
from pii_trace.forms.respelled.spoken import as_digits
from pii_trace.forms.respelled.words import any_of, words
from pii_trace.records import Label

HIDDEN = "*"  # stands in a key for all that a mask hides
MASK = r"[*•●×]{2,}+|\.{3,}+|(?<!\p{L})x{2,}+(?!\p{L})"
PIECE = regex.compile(rf"(?P<mask>{MASK})|(?P<digits>\d++)|[\p{{L}}\p{{M}}\p{{N}}--\d]++", regex.V1)
# What issuers put before the random part of a key, and what surrounds it in a header, a cookie or a PEM file.
KEY_FRAME = regex.compile(
    r"""^(?:(?:bearer|basic|token)\ )?
        (?: sk-(?:ant-(?:[a-z]{3,5}\d\d-)?|proj-|svcacct-|or-v1-|live-|test-)? | [spr]k_(?:live_|test_)? | whsec_
          | gh[pousr]_ | github_pat_ | glpat- | xox[abeprs]- | xapp- | hf_ | npm_ | pypi- | gsk_ | pplx- | xai- | r8_
          | shp(?:at|ss)_ | dop_v1_ | sg\. | ya29\. | gocspx- | (?:akia|asia|aiza|dapi)(?=[\w-]{12}) | \$2[aby]\$\d\d\$
          | \$(?:[156y]|argon2id?)\$ | ssh-(?:rsa|ed25519)[ ]
          | (?:api[_-]?key|password|token|secret|(?:user_)?session(?:_?id)?)\ ?[=:] )?
      | (?<![\w-])eyj(?:hbgcioi(?=\w{8}))? | -----(?:begin|end)\ [a-z\ ]{1,40}-----
      | ;\ ?(?:path=/|httponly|secure|samesite=(?:strict|lax|none)|max-age=|expires=|domain=)""",
    regex.VERBOSE,
)
DIALLING_PREFIX = regex.compile(r"(?:\+|\bplus\b)[\s(]*+(?=\d)|^\W*+0 ?0(?=[ -]?[1-9](?:\D{0,3}\d){8})")
TAIL = 4  # "the card ending in 1234"
SHORTEST_WITH_TAIL = 7


class Symbol(NamedTuple):
    """A folded letter or digit, and where it is written. The digits of one word ("twelve") share their place."""

    start: int
    end: int
    character: str
    spoken: bool


class Code(NamedTuple):
    """`head` and `tail` are the indexes in `plain` before and after a mask; without a mask, all are in `tail`."""

    key: str
    head: list[int]
    tail: list[int]
    loose: list[int]  # identifying, but no part of the key: an extension, stray words, digits between masks
    country_code: int | None
    had_zero: bool  # before a phone's key
    folded: Folded
    plain: Folded  # `folded`, with its number words as digits

    def symbols(self, indexes: list[int]) -> list[Symbol]:
        folded, plain = self.folded, self.plain
        spoken = {index for edit in plain.edits for index in range(edit.start, edit.end)}
        return [
            Symbol(*folded.source(*plain.source(index, index + 1)), plain.text[index], index in spoken)
            for index in indexes
        ]


@lru_cache(maxsize=32768)
def read_code(text: str, label: Label, language: str) -> Code:
    folded = fold(text, escapes=False)
    plain = as_digits(folded.text, language)
    runs, loose = _runs(plain.text, label)
    country_code, had_zero = None, bool(runs[0]) and plain.text[runs[0][0]] == "0"
    if label == "private_phone":
        country_code, runs[0] = _without_prefix(plain.text, runs[0])
    is_masked = len(runs) > 1
    head, tail = (runs[0] if is_masked else []), runs[-1]
    loose += [index for run in runs[1:-1] for index in run]
    key = HIDDEN.join("".join(map(plain.text.__getitem__, run)) for run in ([head, tail] if is_masked else [tail]))
    return Code(key, head, tail, loose, country_code, had_zero, folded, plain)


def group_codes(label: Label, texts: Sequence[str], language: str) -> list[list[str]]:
    """Equal keys are one entity, and a masked or shortened key joins the longest key that it fits."""
    keys = [read_code(text, label, language).key for text in texts]
    longest_first = sorted(dict.fromkeys(keys), key=completeness, reverse=True)

    @cache
    def wholes(head: int, tail: int) -> dict[tuple[str, str], str]:
        return {(key[:head], key[len(key) - tail :]): key for key in reversed(longest_first) if len(key) >= head + tail}

    roots: dict[str, str] = {}
    for key in longest_first:
        head, _, tail = key.rpartition(HIDDEN)
        whole = wholes(len(head), len(tail))[head, tail] if _may_be_part(key, label) else key
        is_whole = HIDDEN in whole or len(whole) >= SHORTEST_WITH_TAIL
        roots[key] = roots.get(whole, key) if is_whole else key
    groups: dict[str, list[str]] = {}
    for text, key in zip(texts, keys, strict=True):
        groups.setdefault(roots[key] if key.strip(HIDDEN) else f" {text.casefold()}", []).append(text)
    return list(groups.values())


def completeness(key: str) -> tuple[int, bool]:
    """Sorts the key that tells the most about a value last."""
    return len(key), HIDDEN not in key


def _may_be_part(key: str, label: Label) -> bool:
    if HIDDEN in key:
        return TAIL <= len(key) <= 40
    return label != "secret" and TAIL <= len(key) <= 30 and key[-TAIL:].isdecimal()


def _runs(text: str, label: Label) -> tuple[list[list[int]], list[int]]:
    """The indexes of the key's symbols, in one run for each side of a mask, and of the loose symbols."""
    if label == "secret":
        text = KEY_FRAME.sub(lambda frame: " " * len(frame[0]), text)
    has_digits = any(map(str.isdecimal, text))
    extension = extension_pattern().search(text, SHORTEST_WITH_TAIL) if label == "private_phone" else None
    runs: list[list[int]] = [[]]
    loose: list[int] = []
    for piece in PIECE.finditer(text):
        indexes = range(*piece.span())
        if piece["mask"]:
            runs.append([])
        elif extension and extension.start() <= piece.start() < extension.end():
            loose += indexes if piece["digits"] else ()
        elif has_digits and label != "secret" and _is_label(piece):
            continue
        elif label == "private_phone" and has_digits and not piece["digits"]:
            loose += indexes
        else:
            runs[-1] += indexes
    return runs, loose


def _is_label(piece: regex.Match[str]) -> bool:
    """A word such as "card" or "NIP". Two letters that touch a digit are more likely part of the code."""
    before, after = piece.string[piece.start() - 1 : piece.start()], piece.string[piece.end() : piece.end() + 1]
    stands_apart = not before.isdecimal() and (len(piece[0]) > 2 or not after.isdecimal())
    return stands_apart and piece[0] in words("numbers", "labels")


def _without_prefix(text: str, indexes: list[int]) -> tuple[int | None, list[int]]:
    """Split off what depends on where the caller is: the country code and the trunk prefix."""
    country_code = None
    prefix = DIALLING_PREFIX.search(text)
    if prefix and indexes and prefix.start() <= indexes[0]:
        dialled = [index for index in indexes if index >= prefix.end()]
        for length in range(1, min(4, len(dialled))):
            code = int("".join(text[index] for index in dialled[:length]))
            if code in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
                country_code, indexes = code, dialled[length:]
                break
    if country_code is None and len(indexes) == 11 and text[indexes[0]] == "8":
        return None, indexes[1:]
    has_trunk = len(indexes) not in (1, TAIL) and indexes and text[indexes[0]] == "0"
    return country_code, indexes[1:] if has_trunk else indexes


@cache
def extension_pattern() -> regex.Pattern[str]:
    return regex.compile(rf"(?<=\d)[ ,;]{{0,2}}{any_of(words('numbers', 'extension'))}[ .:=]{{0,3}}\d{{1,6}}\b")
