"""Draw addresses that keep their layout, generic words and country, and nothing else."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.address_words import generic_words, regions
from pii_trace.forms.respelled.addresses import (
    IDENTIFYING,
    NAMES,
    ORDINAL_ENDINGS,
    POSTCODE_DIGITS,
    Token,
    read_address,
)
from pii_trace.forms.respelled.calendars import locale_of
from pii_trace.forms.scripts import cased_like, language_for, script_of
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.shapes import ordinal_ending, same_shape, styled_number
from pii_trace.values.kinds.spelling import Patch, patched
from pii_trace.values.kinds.tables import table

Address = Sequence[Token]

COORDINATE = regex.compile(r"(?<![\d.])\d{1,3}(?=\.\d{3}|°)")
COUNTRIES = ("AR", "AT", "AU", "BE", "CA", "CL", "DK", "FI", "IE", "KE", "MA", "NO", "PE", "PT", "SE", "UY")
ROMAN_FLOORS = ("ii", "iv", "vi")
TRIES = 20
CROWDED = 4  # attempts, after which names are made up letter by letter


def draw_address(forms: Sequence[str], draw: Draw) -> list[str]:
    addresses = [read_address(form, draw.language) for form in forms]
    if not all(addresses):
        return [same_shape(forms[0], draw.rng)] * len(forms)
    # A part is drawn once, for its fullest mention. The later words of a name are drawn as nothing.
    followers = _followers(addresses)
    # "Viale Flora" gets Italian names in any conversation.
    streets = [token.word for address in addresses for token in address if token.kind == "street"]
    local = replace(draw, language=generic_words(draw.language)[streets[0]].language) if streets else draw
    drawn = dict.fromkeys(followers, "")
    taken = {token.word for address in addresses for token in address}
    for form, address in sorted(zip(forms, addresses, strict=True), key=lambda pair: -len(pair[1])):
        parts = _replaced(address)
        for previous, token, following in zip([None, *parts], parts, [*parts[1:], None], strict=False):
            if token.key not in drawn:
                new = _unused_part(token, form, taken, local)
                if previous and token.kind == "number" and len(new) == POSTCODE_DIGITS:  # a ZIP code lies in its state
                    start = table("places")["zip_codes"].get(drawn[previous.key], "")
                    new = start + new[len(start) :]
                if draw.attempt == 0 and (token.kind in (*NAMES, "region") or len(token.key) >= POSTCODE_DIGITS):
                    rest = following.key if following and following.key in followers else ""
                    new = draw.places.setdefault(f"{token.kind} {token.key} {rest}", new)
                drawn[token.key] = new
                taken.add(fold_word(new))
    return [patched(form, _patches(form, address, drawn)) for form, address in zip(forms, addresses, strict=True)]


def _replaced(address: Address) -> list[Token]:
    """The country stays, unless it is all there is."""
    return [token for token in address if token.kind in IDENTIFYING] or [t for t in address if t.kind == "country"]


def _followers(addresses: Sequence[Address]) -> set[str]:
    """The later words of names such as "San Luis Obispo", which no form writes apart."""
    before: dict[str, set[str | None]] = defaultdict(set)
    after: dict[str | None, set[str | None]] = defaultdict(set)
    for address in addresses:
        for left, right in pairwise([None, *address, None]):
            left_key, right_key = (token.key if token else None for token in (left, right))
            is_one_name = left and right and right.is_joined and left.kind == right.kind and left.kind in NAMES
            after[left_key].add(right_key if is_one_name else None)
            before[right_key or ""].add(left_key if is_one_name else None)
    return {key for key, (leader, *others) in before.items() if leader and not others and after[leader] == {key}}


def _unused_part(token: Token, form: str, taken: set[str], draw: Draw) -> str:
    """A long mark can use up a small pool, such as the nine digits. Then any other part than the token will do."""
    for attempt in count():
        new = _draw_part(token, form, draw)
        if fold_word(new) not in (taken if attempt < TRIES else [token.word]):
            break
    return new


def _draw_part(token: Token, form: str, draw: Draw) -> str:
    language, rng = language_for(token.word, draw.language), draw.rng
    if token.kind == "region":
        region = regions()[token.word]
        return rng.choice([peer for peer in region.peers if peer != region.spellings])[0]
    if token.kind == "country":
        return str(locale_of(language).territories[rng.choice(COUNTRIES)])
    if token.kind == "number":
        if COORDINATE.match(form, token.start) and int(token.key) <= 180:
            degrees = int(token.key)  # a neighbouring degree, which is about as telling as the country
            return str(degrees + (1 if degrees == 0 else -1 if degrees in (89, 90, 179, 180) else rng.choice((-1, 1))))
        if len(token.key) < POSTCODE_DIGITS and token.key[0] != "0":  # of about the same size: no flat on floor 90
            smallest = 10 ** (len(token.key) - 1)
            return str(rng.randrange(smallest, min(10 * smallest, 2 * int(token.key) + 8)))
        return same_shape(token.key, rng)
    if token.kind == "code" and token.word in ROMAN_FLOORS:
        return rng.choice(ROMAN_FLOORS)
    if token.kind == "code" and len(token.word) == 1 and token.word.isascii():
        return rng.choice("abcdef")  # a flat or a staircase
    names = table("places").get(language, table("places")["en"] if script_of(token.word) == "LATIN" else None)
    if token.kind == "code" or names is None or draw.attempt >= CROWDED:
        return same_shape(form[token.start : token.end], rng)
    if token.kind == "street_name":
        return _pick(names["streets"], rng)
    return _pick(names["stems"], rng) + _pick(names["endings"], rng)


def _pick(listing: str, rng: random.Random) -> str:
    return rng.choice(listing.split()).replace("_", " ")


def _patches(form: str, address: Address, drawn: dict[str, str]) -> Iterator[Patch]:
    replaced = set(_replaced(address))
    previous = address[0]
    street_end = None  # of a "rue" that only "de la" has followed so far
    for token in address:
        old = form[token.start : token.end]
        if token in replaced:
            new = _written(drawn[token.key], token, old)
            # New street names take no article.
            start = street_end + 1 if street_end and token.kind == "street_name" and previous.kind == "filler" else None
            yield (start or token.start) if new else previous.end, token.end, new
        elif previous.kind == "number" and previous.end == token.start and token.word in ORDINAL_ENDINGS:
            yield token.start, token.end, cased_like(old, ordinal_ending(int(drawn[previous.key][-2:])))
        street_end = token.end if token.kind == "street" else street_end if token.kind == "filler" else None
        previous = token


def _written(new: str, token: Token, old: str) -> str:
    if token.kind == "region":
        spellings = regions()[fold_word(new)].spellings
        new = spellings[min(regions()[token.word].written, len(spellings) - 1)]
    if token.kind == "number":
        if gap := regex.search(r"\D", token.word):
            new = new[: gap.start()] + regex.sub(r"\d", "", old) + new[gap.start() :]
        return styled_number(new, old)
    return new.upper() if token.kind == "code" and old.isupper() else cased_like(old, new)
