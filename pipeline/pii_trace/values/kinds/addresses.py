"""Draw addresses that keep their layout, generic words and country, and nothing else."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.addresses import ORDINAL_ENDINGS, Token, read_address, regions
from pii_trace.forms.respelled.calendars import locale_of
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.shapes import cased, ordinal_ending, same_shape, script_of, styled
from pii_trace.values.kinds.spelling import Patch, patched
from pii_trace.values.kinds.tables import table

COORDINATE = regex.compile(r"(?<![\d.])\d{1,3}(?=\.\d{3}|°)")
COUNTRIES = ("AR", "AT", "AU", "BE", "CA", "CL", "DK", "FI", "IE", "KE", "MA", "NO", "PE", "PT", "SE", "UY")
CROWDED = 6  # attempts, after which names are made up letter by letter


def draw_address(forms: Sequence[str], draw: Draw) -> list[str]:
    addresses = [read_address(form, draw.language) for form in forms]
    if not all(addresses):
        return [same_shape(forms[0], draw.rng)] * len(forms)
    followers = _followers(forms, addresses)
    streets = {token.key for tokens in addresses for token in _street_names(tokens)}
    taken = {token.word for tokens in addresses for token in tokens}
    drawn: dict[str, str] = {}
    for form, tokens in zip(forms, addresses, strict=True):
        is_only_country = all(token.kind not in ("name", "number", "code", "region") for token in tokens)
        for token in tokens:
            is_replaced = token.kind in ("name", "number", "code", "region") or (
                is_only_country and token.kind == "country"
            )
            if is_replaced and token.key not in drawn and token.key not in followers:
                candidates = (_draw_part(token, form, token.key in streets, draw) for _ in range(CROWDED * 3))
                drawn[token.key] = next((new for new in candidates if fold_word(new) not in taken), None) or same_shape(
                    token.word, draw.rng
                )
                taken.add(fold_word(drawn[token.key]))
    return [
        patched(form, _patches(form, tokens, drawn, followers)) for form, tokens in zip(forms, addresses, strict=True)
    ]


def _followers(forms: Sequence[str], addresses: Sequence[Sequence[Token]]) -> set[str]:
    """The later words of names such as "San Luis Obispo", which no form writes apart. One new name stands for all."""
    before: dict[str, set[str | None]] = defaultdict(set)
    after: dict[str, set[str | None]] = defaultdict(set)
    for form, tokens in zip(forms, addresses, strict=True):
        for left, right in pairwise([None, *tokens, None]):
            is_joined = left and right and left.kind == right.kind == "name" and form[left.end : right.start] in " -'"
            if left:
                after[left.key].add(right.key if right and is_joined else None)
            if right:
                before[right.key].add(left.key if left and is_joined else None)
    return {
        key
        for key, (leader, *others) in ((key, list(leaders)) for key, leaders in before.items())
        if leader and not others and after[leader] == {key}
    }


def _street_names(tokens: Sequence[Token]) -> Iterator[Token]:
    """The names next to a word such as "Street": before it if there is one, or else after it."""
    words = [token for token in tokens if token.kind != "filler"]
    for index, token in enumerate(words):
        if token.kind == "street":
            for step in (-1, 1):
                end = index + step
                while 0 <= end < len(words) and words[end].kind == "name":
                    end += step
                if end != index + step:
                    yield from words[min(index, end) + 1 : max(index, end)]
                    if step < 0 and words[index - 1].word.isascii() and words[index - 1].end >= token.start - 1:
                        break


def _draw_part(token: Token, form: str, is_street: bool, draw: Draw) -> str:
    if token.kind == "region":
        return draw.rng.choice(regions()[token.word].row)[0]
    if token.kind == "country":
        return str(locale_of("en" if token.word.isascii() else draw.language).territories[draw.rng.choice(COUNTRIES)])
    if token.kind == "number" and COORDINATE.match(form, token.start) and int(token.key) <= 180:
        return str(draw.rng.randint(91, 179) if int(token.key) > 90 else draw.rng.randint(1, 69))
    if token.kind == "number" and len(token.word) == 1:
        return draw.rng.choice("123456789")
    names = _names_in(script_of(token.word[0]), draw.language) if token.kind == "name" else None
    if names is None or draw.attempt >= CROWDED:
        return same_shape(token.word, draw.rng)
    return (
        _pick(names["streets"], draw.rng)
        if is_street
        else _pick(names["stems"], draw.rng) + _pick(names["endings"], draw.rng)
    )


def _names_in(script: str, language: str) -> dict[str, str] | None:
    """The language's place names, or else those of the first language in that script."""
    places = table("places")
    if script in ("HIRAGANA", "KATAKANA"):
        script, language = "CJK", "ja"
    candidates = (places[code] for code in (language, *places) if code in places)
    return next((names for names in candidates if script_of(names["streets"][0]) == script), None)


def _pick(listing: str, rng: random.Random) -> str:
    return rng.choice(listing.split()).replace("_", " ")


def _patches(form: str, tokens: Sequence[Token], drawn: dict[str, str], followers: set[str]) -> Iterator[Patch]:
    for previous, token in zip([None, *tokens], tokens, strict=False):
        old = form[token.start : token.end]
        if previous and token.key in followers:
            yield previous.end, token.end, ""
        elif previous and previous.kind == "number" and previous.end == token.start and token.word in ORDINAL_ENDINGS:
            yield token.start, token.end, cased(ordinal_ending(int(drawn[previous.key][-2:].lstrip("-"))), old)
        elif token.key in drawn and token.kind not in ("street", "unit", "filler"):
            yield token.start, token.end, _written(drawn[token.key], token, old)


def _written(new: str, token: Token, old: str) -> str:
    if token.kind == "region":
        region = regions()[fold_word(new)]
        spellings = next(entry for entry in region.row if entry[0] == new)
        name = spellings[min(regions()[token.word].spelling, len(spellings) - 1)]
        return name.lower() if old.islower() else name.upper() if old.isupper() else name
    if token.kind == "number":
        digits = new.replace("-", "")
        if "-" in token.word:
            digits = (
                f"{digits[: token.word.index('-')]}{old[token.word.index('-') :][:1]}{digits[token.word.index('-') :]}"
            )
        return "".join(styled(digit, old[0]) if digit.isdecimal() else digit for digit in digits)
    return new.upper() if token.kind == "code" and old.isupper() else cased(new, old)
