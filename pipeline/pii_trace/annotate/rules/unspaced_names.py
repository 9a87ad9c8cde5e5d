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
HANGUL = regex.compile(r"\p{Hangul}{2,12}")
THAI = regex.compile(r"(?:(?!ครับ|ค่ะ|คะ|นะ|อายุ|เบอร์|อยู่|และ|เป็น|อยาก|ต้องการ|ช่วย|ไม่|เลข|ที่|ว่า|ได้)\p{Thai}){2,20}")
BEFORE_HONORIFIC = regex.compile(
    r"(?r)(?<![\p{Han}\p{Hangul}]{9})([\p{Han}ヶ]{1,6}(?: \p{Han}{1,3})?|\p{Hangul}{1,6}) ?"
)
KATAKANA_BEFORE = regex.compile(r"(?r)[\p{Katakana}ー・]{2,20}")
JAPANESE_PLACE = tuple("県市区町村郡駅線寺社店屋")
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
        if not ((stated and not slot.asked) or (slot.labelled and slot.kind == "heading") or is_given_name(word[0])):
            return None
        family = THAI.match(text, word.end() + 1) if text.startswith(" ", word.end()) else None
        return (family if family and (slot.labelled or len(family[0]) > 5) else word).end()
    if page.language == "ja":
        word = JAPANESE.match(text, position)
        sure = slot.kind == "intro" or (slot.kind == "name" and slot.labelled)
        short = word and slot.kind == "kin" and len(word[0]) <= 3 and zipf(word[0], "ja") < 4.2
        return word.end() if word and (sure or short or is_japanese_name(word[0])) else None
    if word := HAN.match(text, position):
        name = chinese_name(word[0], stated and not slot.asked)
        return position + len(name) if name else None
    return None


def before_honorific(page: Page, cue: Cue) -> Iterator[Hit]:
    """As in 田中さん, 王先生 and 김민지 님."""
    match = BEFORE_HONORIFIC.match(page.text, max(0, cue.start - 24), cue.start)
    if not match:
        if page.language == "ja" and (name := kana_name_before(page.text, cue.start)):
            yield Hit(cue.start - len(name), cue.start, "private_person")
        return
    word, end = match[1], match.end(1)
    if HANGUL.match(word):
        by_family = word in listed("korean_family") and page.text.startswith(("씨", "과장", "부장", "팀장"), cue.start)
        by_given = len(word) == 2 and page.text.startswith(("씨", "님"), cue.start) and is_korean_given(word)
        names = [word] if korean_name(word) == word or by_family or by_given else []
    elif page.language == "ja":
        rare = 1 < len(word) <= 4 and zipf(word, "ja") < RARE + 0.5 and zipf(word[-2:], "ja") < RARE + 0.5
        rare = rare and not zipf(page.text[end - 1 : cue.end], "ja")  # 模様 and 多様 are words
        introduced = page.text.startswith("と", cue.start) or (rare and not word.endswith(JAPANESE_PLACE))
        names = [word] if introduced else [word[cut:] for cut in range(len(word)) if is_japanese_name(word[cut:])]
    else:
        # A family name alone is also the last character of many words, so it must not end one.
        names = [word[-size:] for size in (4, 3, 2) if chinese_name(word[-size:]) == word[-size:]]
        if not names and word[-1] in listed("chinese_family") and (len(word) == 1 or not zipf(word[-2:], "zh")):
            names = [word[-1]]
    if names:
        yield Hit(end - len(names[0]), end, "private_person")


def korean_name(word: str, stated: bool = False) -> str | None:
    """The name at the start of a word: a family name, then two of the syllables that given names are made of."""
    family = 2 if word[:2] in listed("korean_family") and len(word) > 3 else 1
    for size in (family + 2, family + 1):
        name = word[:size]
        if len(name) < size or not KOREAN_ENDING.match(word, size) or name in listed("not_names"):
            continue
        known = name[:family] in listed("korean_family")
        usual = all(syllable in listed("korean_given") for syllable in name[family:])
        if (stated and (known or usual)) or (known and usual and size > 2 and zipf(name, "ko") < 4.2):
            return name
    return None


def is_korean_given(word: str) -> bool:
    return is_given_name(word) or (
        all(syllable in listed("korean_given") for syllable in word) and zipf(word, "ko") < 3.7
    )


def chinese_name(run: str, stated: bool = False) -> str | None:
    """The name at the start of a run of characters. Unless it is `stated` to be one, all its characters must be usual."""
    family = 2 if run[:2] in listed("chinese_family") else 1
    if run[:family] not in listed("chinese_family") and not (stated and is_family_name(run[0])):
        return None
    name = run[:family]
    for character in run[family : family + 2]:
        usual = character in listed("chinese_given")
        if character in listed("chinese_function") or not (usual or stated):
            break
        following = run[len(name) : len(name) + 2]
        if len(name) > family and len(following) == 2 and zipf(following, "zh") > (4.8 if usual else 4):
            break  # it opens the next word
        name += character
    if stated:
        return name
    return name if len(name) > family and max(zipf(name, "zh"), zipf(name[:2], "zh")) < RARE + 0.7 else None


def is_japanese_name(word: str) -> bool:
    family = listed("japanese_family")
    if word not in family and word.endswith(JAPANESE_PLACE):
        return False
    return word in family or is_given_name(word) or (any(word[:size] in family for size in (2, 3)) and len(word) <= 7)


def kana_name_before(text: str, end: int) -> str | None:
    """Katakana shows where a name starts. Hiragana does not, so there the name must be a listed one."""
    if foreign := KATAKANA_BEFORE.match(text, max(0, end - 20), end):
        return foreign[0] if zipf(foreign[0], "ja") < 4.2 and foreign[0] not in listed("famous") else None
    return next((text[end - size : end] for size in (3, 2) if text[end - size : end] in listed("kana_given")), None)
