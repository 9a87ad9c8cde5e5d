"""Chinese characters have simplified, traditional and Japanese shapes, and one name may be written in any of them."""

from functools import cache

import regex
from opencc import OpenCC

HAN = regex.compile(r"\p{Han}")
# Shapes that Japanese names keep and OpenCC leaves alone, with their everyday ones.
NAME_SHAPES = str.maketrans("髙﨑邉斎嶋冨", "高崎辺斉島富")
# OpenCC reads these as the simplified shapes of other characters, but in a name they are traditional as they stand.
SAME_IN_NAMES = "余于范干里后朴郁岳涂游"


def simplified(text: str, language: str = "zh") -> str:
    """Each character in its modern shape, the Japanese one for Japanese. Offsets stay as they are."""
    if text.isascii():
        return text
    conversion = "t2jp" if language == "ja" else "t2s"
    text = text.translate({ord(character): _converted(character, conversion) for character in set(text)})
    return text.translate(NAME_SHAPES) if language == "ja" else text


def traditional(name: str) -> str:
    return "".join(character if character in SAME_IN_NAMES else _converted(character, "s2tw") for character in name)


@cache
def _converted(character: str, conversion: str) -> str:
    return str(_converter(conversion).convert(character))[0] if HAN.match(character) else character


@cache
def _converter(conversion: str) -> OpenCC:
    return OpenCC(conversion)
