"""Other spellings of phones, dates, account numbers, secrets, addresses and other ids."""

from collections.abc import Iterator, Sequence

import regex

from pii_trace.records import Label, Value


def find_respelled(values: Sequence[Value], text: str, language: str) -> Iterator[tuple[int, int, Value]]:
    for value in values:
        if 6 <= len(key := _key(value.text)) <= 40:
            for match in regex.finditer(rf"(?<![a-z0-9]){'[ .-]?'.join(key)}(?![a-z0-9])", text):
                yield match.start(), match.end(), value


def group_respelled(label: Label, texts: Sequence[str], language: str) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(_key(text) or text, []).append(text)
    return list(groups.values())


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
