"""Other spellings of phones, dates, account numbers, secrets, addresses, IP addresses and other ids."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.address_search import AddressIndex
from pii_trace.forms.respelled.addresses import group_addresses
from pii_trace.forms.respelled.code_search import SHORTEST_IN_A_ROW, CodeIndex
from pii_trace.forms.respelled.codes import group_codes
from pii_trace.forms.respelled.date_search import DateIndex, group_dates
from pii_trace.forms.respelled.networks import NetworkIndex, only_address
from pii_trace.records import Label, Value

__all__ = ["find_respelled", "group_respelled"]

Search = Callable[[str], Iterator[tuple[int, int, Value]]]

LONGEST_RESPELLED = 20_000  # nobody respells an embedded file, though a key of any length may be wrapped anew


def find_respelled(values: Sequence[Value], text: str, language: str) -> Iterator[tuple[int, int, Value]]:
    """Where a folded text spells one of these unescaped values another way, or gives a telling part of one.

    The hits come in no order, may overlap, and may include plain repeats.
    """
    for search in _searches(tuple(values), language):
        yield from search(text)


def group_respelled(label: Label, texts: Sequence[str], language: str) -> list[list[str]]:
    """Partition unescaped texts into entities."""
    if len(texts) < 2:
        return [list(texts)] if texts else []
    if label == "private_date":
        return group_dates(texts, language)
    if label == "private_address":
        return group_addresses(texts, language)
    by_address: dict[object, list[str]] = {}
    for text in texts:
        by_address.setdefault(only_address(fold_word(text), label), []).append(text)
    return [*group_codes(label, by_address.pop(None, []), language), *by_address.values()]


@lru_cache(maxsize=8)  # the same values are looked for in every turn
def _searches(values: tuple[Value, ...], language: str) -> list[Search]:
    dates, addresses, networks, codes = [], [], [], []
    for value in values:
        if len(value.text) > LONGEST_RESPELLED and value.label != "secret":
            continue
        if value.label == "private_date":
            dates.append(value)
        elif value.label == "private_address":
            addresses.append(value)
        elif only_address(fold_word(value.text), value.label):
            networks.append(value)
            if sum(map(str.isdecimal, value.text)) >= SHORTEST_IN_A_ROW:  # long enough to be known without its dots
                codes.append(value)
        elif value.label in ("private_phone", "account_number", "secret", "other_pii"):
            codes.append(value)
    searches: list[Search] = []
    if codes:
        searches.append(CodeIndex(codes, language).find)
    if dates:
        searches.append(DateIndex(dates, language).find)
    if addresses:
        searches.append(AddressIndex(addresses, language).find)
    if networks:
        searches.append(NetworkIndex(networks).find)
    return searches
