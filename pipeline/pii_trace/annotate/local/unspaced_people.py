"""Chinese, Japanese, Korean and Thai names that no cue announces. Here the model's spans often run on for a clause."""

from collections.abc import Iterator

import regex

from pii_trace.annotate.rules.lexicon import RARE, UNCOMMON, UNUSUAL, is_given_name, zipf
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.unspaced_names import (
    HAN,
    JAPANESE_PLACE,
    THAI,
    chinese_name,
    is_korean_given,
    korean_name,
)
from pii_trace.annotate.rules.vocabulary import listed, words

HANGUL_WORD = regex.compile(r"(?<!\p{Hangul})\p{Hangul}{2,12}")
HAN_RUN = regex.compile(r"\p{Han}++")
FOREIGN = regex.compile(
    r"(?:\p{Katakana}[\p{Katakana}ー]{1,9}・){1,3}[\p{Katakana}ー]{2,10}"
    r"|\p{Katakana}{2,5} \p{Katakana}{2,5}|\p{Han}{1,4}(?:·\p{Han}{1,4}){1,2}"
)
WHOLE = regex.compile(
    r"[\p{Han}\p{Katakana}\p{Hangul}ヶー]{2,8}(?: [\p{Han}\p{Katakana}\p{Hangul}ー]{1,6}){0,2}|\p{Hiragana}{2,4}"
)
THAI_NAME = regex.compile(r"(?:.*(?:คุณ|นางสาว|นาย|นาง|พี่|น้อง|ชื่อ))?(?P<name>\p{Thai}{2,20}+(?: \p{Thai}{2,20}+)?)")
KOREAN_SUFFIXES = "한은인의이을도자"
CHINESE_PLACE = tuple("山家江海河州京省市县区路")


def names_within(page: Page, start: int, end: int) -> Iterator[Hit]:
    text = page.text
    if text[start:end].isascii():
        return
    found = [*_listed(page, start, end, vouched=True)]
    found += (Hit(*name.span(), "private_person") for name in FOREIGN.finditer(text, start, end))
    yield from found
    if found and end - start > 3:
        return
    # And a short span that is not made of ordinary words.
    value = text[start:end].rstrip(" ,.:()「」、。")
    for honorific in words("honorific", page.language):
        value = value.removesuffix(honorific).rstrip()
    if (
        WHOLE.fullmatch(value)
        and "的" not in value
        and not any(_is_ordinary(word, page.language) for word in value.split())
    ):
        yield Hit(start, start + len(value), "private_person")
    elif (thai := THAI_NAME.fullmatch(value)) and THAI.match(thai["name"]):
        yield Hit(start + thai.start("name"), start + len(value), "private_person")


def find_listed_names(page: Page) -> Iterator[Hit]:
    """A listed family name and a usual given name."""
    if page.language in ("zh", "ja", "ko"):
        yield from _listed(page, 0, len(page.text), vouched=False)


def _listed(page: Page, start: int, end: int, vouched: bool) -> Iterator[Hit]:
    text = page.text
    for word in HANGUL_WORD.finditer(text, max(0, start - 2), end + 8):
        if word.start() < end and word.end() > start and (name := _korean(word[0], vouched)):
            yield Hit(word.start(), word.start() + len(name), "private_person")
    reader = _japanese if page.language == "ja" else _chinese
    for run in HAN_RUN.finditer(text, start, end):
        position = run.start()
        while position < run.end() - 1:
            name = reader(text, position, vouched)
            if name:
                yield Hit(position, position + len(name), "private_person")
            position += len(name or " ")


def _korean(word: str, vouched: bool) -> str | None:
    if name := korean_name(word) or (korean_name(word[:3]) if vouched else None):
        # "안전한" has a family name and two usual syllables too, but it is a common word with an ending.
        may_be_inflected = zipf(name[:2], "ko") >= RARE and not (vouched and name[-1] not in KOREAN_SUFFIXES)
        if not may_be_inflected or (vouched and is_given_name(name[1:])):
            return name
    addressed = word[2:].startswith(("한테", "에게", "씨", "이가", "이랑", "이는"))
    return word[:2] if addressed and is_korean_given(word[:2]) else None


def _chinese(text: str, position: int, vouched: bool) -> str | None:
    pair = text[position : position + 2]
    second = {"小": ("chinese_given", "chinese_family"), "阿": ("chinese_given",), "老": ("chinese_family",)}.get(
        pair[0], ()
    )
    if any(pair[1] in listed(kind) for kind in second) and zipf(pair, "zh") < UNUSUAL:  # a pet name
        return pair if not zipf(text[position + 1 : position + 3], "zh") else None
    if text[position] not in listed("chinese_family") and text[position : position + 2] not in listed("chinese_family"):
        return None
    inside_word = position and zipf(text[position - 1 : position + 1], "zh") > RARE
    run = HAN.match(text, position)
    name = chinese_name(run[0]) if run and not inside_word else None
    if name and len(name) == 2 and not vouched:  # two characters are too easily a place, or the ends of two words
        return None if name.endswith(CHINESE_PLACE) or zipf(text[position + 1 : position + 3], "zh") else name
    return name


def _japanese(text: str, position: int, vouched: bool) -> str | None:
    family = next((size for size in (3, 2) if text[position : position + size] in listed("japanese_family")), 0)
    if not family:
        return None
    after = position + family + text.startswith(" ", position + family)
    given = HAN.match(text, after)
    name = given[0].removesuffix("様").removesuffix("氏") if given else ""
    if name.startswith(JAPANESE_PLACE) or name.endswith(JAPANESE_PLACE):
        return None
    if name and len(name) <= 3 and (is_given_name(name) or zipf(name, "ja") < UNCOMMON):
        return text[position : after + len(name)]
    return text[position : position + family] if vouched else None


def _is_ordinary(word: str, language: str) -> bool:
    """An ordinary word, or a compound that opens or closes with one."""
    pieces = {word, word[:2], word[:3], word[-2:], word[-3:]} if len(word) > 1 else set()
    return word in listed("not_names") or any(
        zipf(piece, language) > UNCOMMON for piece in pieces if not is_given_name(piece)
    )
