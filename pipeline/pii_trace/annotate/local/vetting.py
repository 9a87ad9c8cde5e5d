"""Cut each of the model's spans down to the parts that can be what it says they are.

The model is sure of nearly all that it marks, a heading or half a sentence too, so its confidence is no filter.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from pii_trace.annotate.local.context import follows
from pii_trace.annotate.local.people import names_within
from pii_trace.annotate.rules.addresses import with_rest_of_address
from pii_trace.annotate.rules.codes import CODE, is_code
from pii_trace.annotate.rules.dates import date_pattern
from pii_trace.annotate.rules.harmless import is_public_site
from pii_trace.annotate.rules.lexicon import zipf
from pii_trace.annotate.rules.network import SITE, URL_TAIL
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.secrets import is_blank
from pii_trace.annotate.rules.vocabulary import UNSPACED, words
from pii_trace.records import Label

# What may stand between "invoice" and its number.
LABEL_GAP = r"(?:[\W_]{0,3}\p{L}{1,8})?[\W_]{0,8}"
DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|1[4-9]\d{8}(?:\d{3})?")  # or a Unix time
SECRET = re.compile(r"[^\s\"'`<>,]{4,}+")
WORD = regex.compile(r"[\p{L}\p{M}\d][\p{L}\p{M}\d'-]*+")
MARKUP = re.compile(r"[<>{}=|_\"@%$€]|://")
EAST_ASIAN_PLACE = regex.compile(
    r"[\p{Hangul}\d ]{2,40}[로길동리] ?산? ?\d[\d-]*(?:번?길 ?\d+)?(?:[, ]+\d+[동호층])*"
    r"|[\p{Han}\p{Katakana}]{0,20}[市区區町村路街巷道][\p{Han}\p{Katakana}\da-z-]{0,30}\d[号號室楼樓番目]?|\d[\p{Thai}\d/. ]{12,120}"
)
IN_UNSPACED = re.compile(f"[{UNSPACED}]")


def vet(page: Page, proposals: Iterable[Hit], known: Sequence[Hit]) -> Iterator[Hit]:
    """`known` are the rules' hits, whose edges are better than the model's."""
    taken = bytearray(len(page.text))
    for start, end, label in known:
        if label != "private_person":
            taken[start:end] = b"\1" * (end - start)
    for proposal in proposals:
        for hit in PARTS.get(proposal.label, lambda *_: ())(page, proposal):
            if (
                hit.label == "private_address"
                and page.text[hit.start] < "\u0e00"
                or not any(taken[hit.start : hit.end])
            ):
                yield hit


def _codes(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end = _whole_tokens(page.text, proposal)
    for code in (PHONE if proposal.label == "private_phone" else CODE).finditer(page.cased, start, end):
        digits, letters = sum(map(str.isdigit, code[0])), sum(map(str.isalpha, code[0]))
        jumbled = letters > 2 * digits and not code[0].isupper() and not code[0].islower()
        if digits + letters < 6 or not digits or jumbled or DIGEST.fullmatch(code[0]) or not is_code(page, code):
            continue
        if not follows(page, "public_code", code.start(), LABEL_GAP):
            yield Hit(*code.span(), proposal.label)


def _secrets(page: Page, proposal: Hit) -> Iterator[Hit]:
    """One of several words must be long: passwords and keys hold no spaces."""
    tokens = list(SECRET.finditer(page.cased, *_whole_tokens(page.text, proposal)))
    for token in tokens:
        value = token[0].rstrip(".;:)]}")
        mixed = any(map(str.isdigit, value)) and not value.isdigit() or re.search(r"[!@#$%^&*+]", value[1:])
        if (
            value.isascii()
            and not is_blank(value.lower())
            and not follows(page, "public_code", token.start(), LABEL_GAP)
        ):
            alone = " " not in page.text[proposal.start : proposal.end]
            if mixed and len(value) >= (7 if alone else 12) or len(value) >= 20 and not re.search(r"[a-z]{7}", value):
                yield Hit(token.start(), token.start() + len(value), "secret")


def _emails(page: Page, proposal: Hit) -> Iterator[Hit]:
    """The rules have every well-formed address. This is for those typed without their punctuation."""
    text = page.text[proposal.start : proposal.end]
    if len(text) < 60 and re.search(r"\w\s?@\s?\w|\w ?(?:g ?mail|hotmail|yahoo|outlook|icloud)|\w at \w+[. ]\w", text):
        yield proposal


def _links(page: Page, proposal: Hit) -> Iterator[Hit]:
    for site in SITE.finditer(page.text, *_whole_tokens(page.text, proposal)):
        tail = URL_TAIL.match(page.text, site.end())
        url = site[0] + (tail[0].rstrip(".,;:!?*") if tail else "")
        if not is_public_site(url) and page.text[site.start() - 1 : site.start()] not in ("/", "_"):
            yield Hit(site.start(), site.start() + len(url), "private_url")


def _addresses(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end, _ = proposal
    if IN_UNSPACED.search(page.text, start, end):
        yield from (Hit(*place.span(), "private_address") for place in EAST_ASIAN_PLACE.finditer(page.text, start, end))
        return
    parts = list(WORD.finditer(page.cased, *_whole_tokens(page.text, proposal)))
    if any(
        part[0].istitle() for part in parts[1:]
    ):  # in text with capitals, small words at the ends are the sentence's
        streets = words("street_first", page.language)
        telling = [
            index
            for index, part in enumerate(parts)
            if part[0] in streets
            or zipf(part[0].lower(), page.language) < (3.5 if part[0].islower() else 6)
            or part[0][0].isdigit()
        ]
        parts = parts[telling[0] : telling[-1] + 1] if telling else []
    if not parts:
        return
    start, end = parts[0].start(), parts[-1].end()
    text = date_pattern(page.language).sub("", page.text[start:end])
    if (
        re.search(r"(?<![^\W\d])\d", text)
        and re.search(r"[^\W\d]{3}", text)
        and len(parts) > 1
        and not MARKUP.search(text)
    ):
        if not any(regex.search(r"\p{Ll}\p{Lu}+\p{Ll}*+\p{Lu}|\p{Ll}\d+\p{L}", part[0]) for part in parts):
            yield Hit(start, with_rest_of_address(page, end), "private_address")


def _whole_tokens(text: str, proposal: Hit) -> tuple[int, int]:
    start, end, _ = proposal
    before = regex.match(r"(?r)[a-z0-9]{0,40}", text, endpos=start) if text[start : start + 1].isalnum() else None
    after = regex.match(r"(?:[-_]?[a-z0-9]){0,80}", text, pos=end) if text[end - 1 : end].isalnum() else None
    return before.start() if before else start, after.end() if after else end


# Dates are judged by their circumstances instead.
PARTS: dict[Label, Callable[[Page, Hit], Iterable[Hit]]] = {
    "private_person": names_within,
    "private_email": _emails,
    "private_phone": _codes,
    "private_address": _addresses,
    "private_url": _links,
    "account_number": _codes,
    "secret": _secrets,
}
