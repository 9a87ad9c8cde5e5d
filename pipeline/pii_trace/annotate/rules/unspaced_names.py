"""Names in Chinese, Japanese, Korean and Thai, where no capital and often no space marks their edges."""

from collections.abc import Iterator

import regex

from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.lexicon import RARE, is_family_name, is_given_name, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.vocabulary import listed

HAN = regex.compile(r"\p{Han}{1,4}")
JAPANESE = regex.compile(
    r"[\p{Han}ヶ]{1,5}(?: ?[\p{Han}]{1,3}| \p{Hiragana}{2,4}\b)?|[\p{Katakana}ー]{2,10}(?:[ ・][\p{Katakana}ー]{2,10})?"
)
NAME_RUN = regex.compile(r"[\p{Han}\p{Katakana}ヶー·・]+(?: \p{Han}{1,3}\b)?|\p{Thai}+(?: \p{Thai}+)?")
THAI_TITLE = regex.compile("คุณ|นางสาว|นาย|นาง|พี่|น้อง")
HANGUL = regex.compile(r"\p{Hangul}{2,12}")
THAI = regex.compile(r"(?:(?!ครับ|ค่ะ|คะ|นะ|อายุ|เบอร์|อยู่|และ|เป็น)\p{Thai}){2,20}")
BEFORE_HONORIFIC = regex.compile(
    r"(?r)(?<![\p{Han}\p{Hangul}]{9})([\p{Han}ヶ]{1,6}(?: \p{Han}{1,3})?|\p{Hangul}{2,6}) ?"
)
KOREAN_ENDING = regex.compile(
    r"(?:입니다|이고|이며|이에요|예요|이라고|라고|인데|이야|님|씨|에게|한테|께|[은는이가을를의와과도]$|$)"
)


def name_at(page: Page, slot: Slot, position: int) -> int | None:
    """Where the name that starts at `position` ends."""
    text, stated = page.text, slot.kind == "intro" or slot.kind == "name"
    if word := HANGUL.match(text, position):
        name = korean_name(word[0], stated and (slot.labelled or slot.kind == "intro"))
        return position + len(name) if name else None
    if word := THAI.match(text, position):
        if not (stated and not slot.asked or slot.labelled and slot.kind == "heading" or is_given_name(word[0])):
            return None
        family = THAI.match(text, word.end() + 1) if text.startswith(" ", word.end()) else None
        return (family if family and (slot.labelled or len(family[0]) > 5) else word).end()
    if page.language == "ja":
        word = JAPANESE.match(text, position)
        sure = slot.kind == "intro" or slot.kind == "name" and slot.labelled
        return word.end() if word and (sure or is_japanese_name(word[0])) else None
    if word := HAN.match(text, position):
        name = chinese_name(word[0], stated and not slot.asked)
        return position + len(name) if name else None
    return None


def before_honorific(page: Page, cue: Cue) -> Iterator[Hit]:
    """As in 田中さん, 王先生 and 김민지 님."""
    match = BEFORE_HONORIFIC.match(page.text, max(0, cue.start - 24), cue.start)
    if not match:
        return
    word, end = match[1], match.end(1)
    if HANGUL.match(word):
        names = [word] if korean_name(word) == word else []
    elif page.language == "ja":
        introduced = page.text.startswith("と", cue.start)
        names = [word] if introduced else [word[cut:] for cut in range(len(word)) if is_japanese_name(word[cut:])]
    else:
        # A family name alone is also the last character of many words, so it must not end one.
        names = [word[-size:] for size in (3, 2) if chinese_name(word[-size:]) == word[-size:]]
        if not names and word[-1] in listed("chinese_family") and (len(word) == 1 or not zipf(word[-2:], "zh")):
            names = [word[-1]]
    if names:
        yield Hit(end - len(names[0]), end, "private_person")


def names_in(page: Page, start: int, end: int, tidy: bool) -> Iterator[Hit]:
    """The Chinese, Japanese or Thai names in a stretch that a model has marked. If `tidy`, it holds nothing else."""
    for run in NAME_RUN.finditer(page.text, start, end):
        word, alone = run[0], tidy and end - start <= len(run[0]) + 3
        if THAI.match(word):
            stated = Slot("intro" if tidy and end - start < 32 else "lead", start, end)
            title = THAI_TITLE.match(word)
            first = run.start() + (title.end() if title else 0)
            if last := name_at(page, stated, first):
                yield Hit(first, last, "private_person")
        elif "·" in word or "・" in word:
            if alone and len(word) <= 14:
                yield Hit(*run.span(), "private_person")
        elif page.language == "ja":
            word = word.removesuffix("様")
            if is_japanese_name(word) or alone and 2 <= len(word) <= 8 and not is_compound(word, "ja"):
                yield Hit(run.start(), run.start() + len(word), "private_person")
        else:
            yield from _chinese_names(page, *run.span(), alone)


def _chinese_names(page: Page, start: int, end: int, alone: bool) -> Iterator[Hit]:
    text, position = page.text, start
    while position < end - 1:
        inside_word = position > start and zipf(text[position - 1 : position + 1], "zh") > RARE
        run = HAN.match(text, position)
        name = chinese_name(run[0]) if run and not inside_word else None
        if not name and position == start and alone and end - start <= 3 and text[start] in "小老阿":
            name = text[start:end] if zipf(text[start:end], "zh") < 4 else None
        if name and (position == start or len(name) > 2):
            yield Hit(position, position + len(name), "private_person")
        position += len(name or " ")


def is_compound(word: str, language: str) -> bool:
    """Whether it is an ordinary word, or two of them."""
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 1))
    return zipf(word, language) > 4 or any(
        zipf(first, language) > 4 and zipf(last, language) > 4 for first, last in halves
    )


def korean_name(word: str, stated: bool = False) -> str | None:
    """The name at the start of a word: a family name, then two of the syllables that given names are made of."""
    family = 2 if word[:2] in listed("korean_family") else 1
    for size in (family + 2, family + 1):
        name = word[:size]
        if len(name) < size or not KOREAN_ENDING.match(word, size) or name in listed("not_names"):
            continue
        known = name[:family] in listed("korean_family")
        usual = all(syllable in listed("korean_given") for syllable in name[family:])
        if stated and (known or usual) or known and usual and size > 2 and zipf(name, "ko") < RARE + 0.5:
            return name
    return None


def chinese_name(run: str, stated: bool = False) -> str | None:
    """The name at the start of a run of characters."""
    family = 2 if run[:2] in listed("chinese_family") else 1
    if run[:family] not in listed("chinese_family") and not (stated and is_family_name(run[0])):
        return None
    name = run[:family]
    for character in run[family : family + 2]:
        if character in listed("chinese_function"):
            break
        name += character
    if len(name) == family + 2 and len(run) > len(name) and zipf(run[len(name) - 1 : len(name) + 1], "zh") > 4:
        name = name[:-1]  # its last character opens the next word
    if stated:
        return name
    return name if len(name) > 1 and max(zipf(name, "zh"), zipf(name[:2], "zh")) < RARE + 0.5 else None


def is_japanese_name(word: str) -> bool:
    family = listed("japanese_family")
    return word in family or is_given_name(word) or any(word[:size] in family for size in (2, 3)) and len(word) <= 7
