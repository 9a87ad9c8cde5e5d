"""Find every form of a conversation's marked values, in one pass over its text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from pii_trace.forms.escapes import plain
from pii_trace.forms.folding import fold, fold_word
from pii_trace.forms.han import HAN, simplified
from pii_trace.forms.lexicon import is_ordinary, listed
from pii_trace.forms.names import is_handle, name_inside, name_words, words_of
from pii_trace.forms.near_misses import SHORTEST_EMAIL, NearNames, Slips
from pii_trace.forms.needles import Needles
from pii_trace.forms.online import (
    ATS,
    EMAIL,
    email_around,
    emails_in,
    handle_around,
    online_key,
    parse_url,
    profile_handle,
    spelled_out,
    url_around,
    url_end,
    values_in_url,
)
from pii_trace.forms.parts import Part, parts_of
from pii_trace.forms.people import find_people
from pii_trace.forms.respelled import find_respelled
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import UNSPACED, has_case, letter_script, splits_word
from pii_trace.records import Label, Span, Turn, Value

TURN_BREAK = "\n\0\n"  # no form reaches across it
PATH_LIKE = re.compile(r"\\[nrt]")
URL_OPENING = re.compile(r"(?:[a-z]{2,8}://)?(?:www\.)?\Z")
# A short number is part of an amount, a decimal, a date or a time when it has such neighbours.
NUMBER_BEFORE = re.compile(r"(?:[$€£¥₹₽] ?|\d[.:/-])\Z")
NUMBER_AFTER = re.compile(r"[.:/-]\d|,\d{3}\b| ?(?:[%$€£¥₹₽]|(?:usd|eur|dollars|euros|km|kg|miles|ms|px|mb|gb)\b)")

Found = tuple[int, int, Label]


class Index(NamedTuple):
    keys: Needles[str]
    exact: dict[str, Value]
    parts: dict[str, Part]
    near_names: NearNames
    near_emails: Slips
    others: tuple[Value, ...]  # numbers, dates and addresses, unescaped


def find_forms(values: Iterable[Value], turns: Sequence[Turn], language: str) -> list[Span]:
    """Every form of these values in the turns, sorted. None lies inside another, but two may overlap."""
    distinct = tuple(dict.fromkeys(value for value in values if value.text.strip()))
    if not distinct:
        return []
    text = TURN_BREAK.join(turn.text for turn in turns)
    found = _find_in_every_reading(distinct, text, language)
    starts = [0, *accumulate(len(turn.text) + len(TURN_BREAK) for turn in turns)]
    spans, reach = [], 0
    for start, end, label in sorted(found, key=lambda form: (form[0], -form[1])):
        turn = bisect_right(starts, start) - 1
        last = min(end - starts[turn], len(turns[turn].text))
        if end > reach and last > start - starts[turn]:
            spans.append(Span(turn, start - starts[turn], last, label))
            reach = end
    return spans


def person_around(scene: Scene, start: int, end: int) -> Found:
    """The email address, URL or user name that a name is part of, or else the name."""
    if email := email_around(scene, start, end):
        return *email, "private_email"
    if url := url_around(scene, start, end):
        return *url, "private_url"
    return *handle_around(scene, start, end), "private_person"


def _find_in_every_reading(values: tuple[Value, ...], text: str, language: str) -> list[Found]:
    found = _find_in_source(values, Scene.of(text, language))
    if PATH_LIKE.search(text):  # in "C:\Users\nina" the backslash escapes nothing, but in "hi\nann@post.test" it does
        escaped = {(start - 1, end) for start, end, _ in found if PATH_LIKE.match(text, max(0, start - 2), start)}
        literal = _find_in_source(values, Scene.of(text, language, escapes=False))
        found += [form for form in literal if form[:2] not in escaped]
    in_han = tuple(value for value in values if not value.text.isascii() and HAN.search(value.text))
    if in_han:  # 張國華 is 张国华
        modern_values = tuple(Value(simplified(value.text, language), value.label) for value in in_han)
        modern_text = simplified(text, language)
        if (modern_values, modern_text) != (in_han, text):
            found += _find_in_source(modern_values, Scene.of(modern_text, language))
    return found


def _find_in_source(values: tuple[Value, ...], scene: Scene) -> list[Found]:
    return [(*scene.folded.source(start, end), label) for start, end, label in _find(values, scene)]


def _find(values: tuple[Value, ...], scene: Scene) -> Iterator[Found]:
    has_email = any(value.label == "private_email" for value in values)
    index = _index(values, scene.language, tuple(at for at in ATS if has_email and at in scene.text))
    names = []
    for start, end, key in index.keys.find(scene.text):
        if key in index.exact and _is_repeat(scene, start, end, index.exact[key]):
            yield _widened(scene, start, end, index.exact[key])
        if key in index.parts:
            names.append((start, end, index.parts[key]))
    for start, end, value in find_respelled(index.others, scene.text, scene.language):
        yield start, end, value.label
    for start, end in find_people(scene, names, index.parts, index.near_names):
        yield person_around(scene, start, end)
    for start, end in emails_in(scene) if has_email else ():
        address = scene.text[start:end]
        is_shared = address.partition("@")[0] in listed(scene.language, "generic")  # "sales@" is no slip for "sales3@"
        if address not in index.exact and not is_shared and index.near_emails.meant_by(address):
            yield start, end, "private_email"


@lru_cache(maxsize=16)
def _index(values: tuple[Value, ...], language: str, ats: tuple[str, ...]) -> Index:
    exact: dict[str, Value] = {}
    people: dict[str, bool] = {}
    values += tuple(inner for value in values if _may_be_url(value) for inner in values_in_url(plain(value.text)))
    for value in values:
        text = plain(value.text).strip()
        for key, label in _exact_keys(value, language, ats):
            exact.setdefault(key, Value(text, label))
        if value.label == "private_person" and not is_handle(text):
            people[text] = True
        elif words := _name_within(text, value.label, language):
            people.setdefault(" ".join(words), False)
    exact.pop("", None)
    parts = parts_of(people.items(), language)
    keys = Needles({key: key for key in (*exact, *parts)})
    written = (fold_word(word) for name in people for word in name_words(name, language))
    near_names = NearNames(word for word in written if word in parts)
    emails = (online_key(plain(text)) for text, label in values if label == "private_email")
    others = (Value(plain(text), label) for text, label in values if label not in ("private_person", "private_email"))
    return Index(keys, exact, parts, near_names, Slips(emails, SHORTEST_EMAIL), tuple(others))


def _may_be_url(value: Value) -> bool:
    return value.label == "private_url" or "://" in value.text


def _exact_keys(value: Value, language: str, ats: tuple[str, ...]) -> Iterator[tuple[str, Label]]:
    text = plain(value.text).strip()
    key = fold_word(text)
    if value.label == "private_person":
        if is_handle(text):
            yield key.removeprefix("@") if not is_ordinary(text.removeprefix("@"), language) else key, value.label
        elif [word.kind for word in words_of(text, language)] != ["name"] and len(key) > 2:
            yield key, value.label
        return
    if len(key) < (2 if letter_script(key[:1]) in ("CJK", "HANGUL") else 3):
        return
    yield from ((form, value.label) for form in (key, fold(value.text, escapes=False).text))
    if " " in key:
        yield from ((key.replace(" ", gap), value.label) for gap in ("+", "\n"))
    if value.label == "private_url" and parse_url(key):
        yield online_key(text), value.label
        if (handle := profile_handle(text)) and not is_ordinary(handle, language):
            yield handle, "private_person"
    if value.label == "private_email" and EMAIL.fullmatch(address := online_key(text)):
        yield from ((form, value.label) for form in (address, *spelled_out(address, list(ats))))
        local = address.partition("@")[0].partition("+")[0]
        generic = all(word in listed(language, "generic") for word in re.findall(r"[^\W\d_]+", local))
        if len(local) > 4 and not generic and not local.isalpha():
            yield local, "private_person"


def _name_within(text: str, label: Label, language: str) -> list[str]:
    if label == "private_email":
        return name_inside(online_key(text).partition("@")[0].partition("+")[0], language, personal=True)
    if label == "private_url" and (url := parse_url(text)):
        pieces = [*url["host"].split("."), *re.split("[/?&=#]", url["rest"] or "")[:20]]
        return next(filter(None, (name_inside(piece, language) for piece in pieces)), [])
    if label in ("private_person", "account_number", "other_pii") and " " not in text:
        return name_inside(text, language, personal=label == "private_person")
    return []


def _is_repeat(scene: Scene, start: int, end: int, value: Value) -> bool:
    text, key = scene.text, scene.text[start:end]
    if (
        letter_script(key[0]) not in (*UNSPACED, "HANGUL")
        and splits_word(text, start)
        and not scene.opens_name(start, end)
    ):
        return False
    if letter_script(key[-1]) not in (*UNSPACED, "HANGUL") and not scene.is_edge(end):
        return False
    if len(key) < 6 and key.isascii():
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if any(letter.isalnum() and letter.isascii() for letter in neighbours) or scene.in_blob(start, end):
            return False
        if key.isdigit():
            return not _is_other_number(scene, start, end, value)
    if key.isalpha() and has_case(key) and value.label != "private_person" and is_ordinary(value.text, scene.language):
        shown = scene.shown(start, end)
        return shown == value.text or not shown.islower()
    return True


def _is_other_number(scene: Scene, start: int, end: int, value: Value) -> bool:
    if NUMBER_BEFORE.search(scene.text, max(0, start - 5), start) or NUMBER_AFTER.match(scene.text, end):
        return True
    previous, gap_before = scene.before(start)
    gap_after, following = scene.after(end)
    counts = gap_after == " " and following in listed(scene.language, "counted")
    numbers = gap_before in (" ", " #") and previous in listed(scene.language, "numbered")
    return end - start < 5 and (counts or (numbers and value.label != "private_address"))


def _widened(scene: Scene, start: int, end: int, value: Value) -> Found:
    if value.label == "private_person":
        return person_around(scene, start, end)
    if value.label == "private_email":
        return *(email_around(scene, start, end) or (start, end)), value.label
    if value.label == "private_url" and parse_url(value.text):
        if email := email_around(scene, start, end):
            return *email, "private_email"
        opening = URL_OPENING.search(scene.text, max(0, start - 15), start)
        whole = url_around(scene, start, end) or (opening.start() if opening else start, url_end(scene, end))
        return *whole, value.label
    return start, end, value.label
