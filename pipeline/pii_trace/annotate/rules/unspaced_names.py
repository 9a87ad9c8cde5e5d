"""Names in Chinese, Japanese, Korean and Thai, where no capital and often no space marks their edges."""

from collections.abc import Iterator

import regex

from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.lexicon import COMMON, RARE, UNCOMMON, UNUSUAL, is_family_name, is_given_name, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.vocabulary import listed

HAN = regex.compile(r"\p{Han}{1,4}")
HANGUL = regex.compile(r"\p{Hangul}{2,12}")
JAPANESE = regex.compile(
    r"[\p{Han}ヶ]{1,5}(?: ?\p{Han}{1,3}| \p{Hiragana}{2,4}\b)?|[\p{Katakana}ー]{2,10}(?:[ ・][\p{Katakana}ー]{2,10})?"
)
# Up to the next particle or common verb.
THAI = regex.compile(r"(?:(?!ครับ|ค่ะ|คะ|นะ|อายุ|เบอร์|อยู่|และ|เป็น|อยาก|ต้องการ|ช่วย|ไม่|เลข|ที่|ว่า|ได้)\p{Thai}){2,20}")
BEFORE_HONORIFIC = regex.compile(
    r"(?r)([\p{Han}ヶ]{1,6}(?: \p{Han}{1,3})?|\p{Hangul}{1,6}|[\p{Katakana}ー・]{2,20}|\p{Hiragana}{2,3}) ?"
)
KOREAN_ENDING = regex.compile(
    r"입니다|이고|이며|이에요|예요|이?라고|인데|이야|이?랑|님|씨|에게|한테|께|으?로$|[은는이가을를의와과도]?$"
)
JAPANESE_PLACE = tuple("県市区町村郡駅線寺社店屋")


def name_at(page: Page, slot: Slot, position: int) -> int | None:
    """Where the name that starts at `position` ends."""
    text, stated = page.text, slot.states_a_name
    name = None
    if word := HANGUL.match(text, position):
        name = korean_name(word[0], stated)
    elif word := THAI.match(text, position):
        family = THAI.match(text, word.end() + 1) if text.startswith(" ", word.end()) else None
        if stated or slot.labelled or is_given_name(word[0]):
            name = text[position : (family if family and (slot.labelled or len(family[0]) > 5) else word).end()]
    elif page.language == "ja" and (word := JAPANESE.match(text, position)):
        relative = slot.kind == "kin" and len(word[0]) <= 3 and zipf(word[0], "ja") < UNCOMMON
        name = word[0] if stated or relative or is_japanese_name(word[0]) else None
    elif word := HAN.match(text, position):
        name = chinese_name(word[0], stated)
    return position + len(name) if name else None


def before_honorific(page: Page, cue: Cue) -> Iterator[Hit]:
    """As in 田中さん, 王先生 and 김민지 님."""
    if match := BEFORE_HONORIFIC.match(page.text, endpos=cue.start):
        word, honorific = match[1], page.text[cue.start : cue.end]
        if "가" <= word[0] <= "힣":
            name = _korean_before(word, honorific)
        else:
            name = _japanese_before(word, honorific) if page.language == "ja" else _chinese_before(word)
        if name:
            yield Hit(match.end(1) - len(name), match.end(1), "private_person")


def korean_name(word: str, stated: bool = False) -> str | None:
    """The name at the start of a word: a family name, then two of the syllables that given names are made of."""
    family = 2 if word[:2] in listed("korean_family") and len(word) > 3 else 1
    for size in (family + 2, family + 1):
        name = word[:size]
        if len(name) < size or not KOREAN_ENDING.match(word, size) or name in listed("not_names"):
            continue
        known = name[:family] in listed("korean_family")
        usual = listed("korean_given").issuperset(name[family:])
        if (stated and (known or usual)) or (known and usual and size > 2 and zipf(name, "ko") < UNCOMMON):
            return name
    return None


def is_korean_given(word: str) -> bool:
    return is_given_name(word) or (listed("korean_given").issuperset(word) and zipf(word, "ko") < UNUSUAL)


def chinese_name(run: str, stated: bool = False) -> str | None:
    """The name at the start of a run of characters. Unless it is `stated` to be one, each must be usual in names."""
    family = 2 if run[:2] in listed("chinese_family") else 1
    if run[:family] not in listed("chinese_family") and not (stated and is_family_name(run[0])):
        return None
    name = run[:family]
    for character in run[family : family + 2]:
        usual, pair = character in listed("chinese_given"), run[len(name) : len(name) + 2]
        opens_word = len(name) > family and len(pair) == 2 and zipf(pair, "zh") > (COMMON if usual else UNUSUAL)
        if character in listed("chinese_function") or opens_word or not (usual or stated):
            break
        name += character
    ordinary = len(name) == family or max(zipf(name, "zh"), zipf(name[:2], "zh")) >= UNUSUAL
    return name if stated or not ordinary else None


def is_japanese_name(word: str) -> bool:
    family = listed("japanese_family")
    opens_with_family = (word[:2] in family or word[:3] in family) and not word.endswith(JAPANESE_PLACE)
    return word in family or is_given_name(word) or (opens_with_family and len(word) <= 7)


def _korean_before(word: str, honorific: str) -> str | None:
    by_family = word in listed("korean_family") and honorific in ("씨", "과장", "부장", "팀장")
    by_given = len(word) == 2 and honorific in ("씨", "님") and is_korean_given(word)
    return word if by_family or by_given or korean_name(word) == word else None


def _japanese_before(word: str, honorific: str) -> str | None:
    endings = (word[cut:] for cut in range(len(word)))
    if regex.match(r"\p{Hiragana}", word):  # nothing shows where such a name starts, so it must be a listed one
        pet_name = (
            word if len(word) == 2 and honorific in ("ちゃん", "くん") and zipf(word + honorific, "ja") < RARE else None
        )
        return next((ending for ending in endings if ending in listed("kana_given")), pet_name)
    if not HAN.match(word):
        return word if zipf(word, "ja") < UNCOMMON else None
    ordinary = max(zipf(word, "ja"), zipf(word[-2:], "ja")) >= RARE or zipf(word[-1] + honorific, "ja")  # as 模様 is
    introduces = honorific.startswith("と")
    if introduces or (1 < len(word) <= 4 and not ordinary and not word.endswith(JAPANESE_PLACE)):
        return word
    return next(filter(is_japanese_name, endings), None)


def _chinese_before(word: str) -> str | None:
    if full := next((word[-size:] for size in (4, 3, 2) if chinese_name(word[-size:]) == word[-size:]), None):
        return full
    ends_a_word = len(word) > 1 and zipf(word[-2:], "zh")
    return word[-1] if word[-1] in listed("chinese_family") and not ends_a_word else None
