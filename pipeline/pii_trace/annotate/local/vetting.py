"""Cut each of the model's spans down to the parts that can be what it says they are.

The model is sure of nearly all that it marks, a heading or half a sentence too, so its confidence is no filter.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from pii_trace.annotate.local.context import follows, mentions
from pii_trace.annotate.local.people import names_within
from pii_trace.annotate.rules.addresses import end_of_address, with_rest_of_address
from pii_trace.annotate.rules.codes import CODE, YEAR, is_code
from pii_trace.annotate.rules.dates import date_pattern
from pii_trace.annotate.rules.harmless import is_public_site
from pii_trace.annotate.rules.lexicon import zipf
from pii_trace.annotate.rules.network import SITE, URL_TAIL
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.secrets import is_blank
from pii_trace.annotate.rules.vocabulary import UNSPACED, is_label, words
from pii_trace.forms.respelled.words import words as address_words
from pii_trace.records import Label

# What may stand between "invoice" and its number.
LABEL_GAP = r"(?:[\W_]{0,3}\p{L}{1,8})?[\W_]{0,8}"
DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|1[4-9]\d{8}(?:\d{3})?")  # or a Unix time
SECRET = re.compile(r"[^\s\"'`<>,=]{4,}+(?:={1,2}(?!\w))?")
PATH = re.compile(r"[a-z]{3}/[a-z]{3}|_[a-z]{4,}_|\.[a-z]{2,4}$")
OPERATOR = re.compile(r"\d ?[*×÷^] ?\d|\d [+/=x] \d")
BRIEF = 40  # characters
LOOSE_CODE = re.compile(
    r"(?:\b[a-z]{1,3} ?(?<!\bis )(?<!\bits )(?<!\bno )(?<!\bid )(?<!ssn )(?<!pin ))?\d++(?:[ -]?(?:\d++|[a-z]\b|[a-z]{1,2} (?=\d)))*+(?![.,:/]?\w)"
)
WORD = regex.compile(r"[\p{L}\p{M}\d][\p{L}\p{M}\d'-]*+")
JUMBLED = regex.compile(r"\p{Ll}\p{Lu}+\p{Ll}*+\p{Lu}|\p{Ll}\d+\p{L}")
MARKUP = re.compile(r"[<>{}=|_\"@%$€]|://")
EAST_ASIAN_PLACE = regex.compile(
    r"[\p{Hangul}\d ]{2,40}[로길동리] ?산? ?\d[\d-]*(?:번?길 ?\d+)?(?:[, ]+\d+[동호층])*"
    r"|[\p{Han}\p{Katakana}]{0,20}[市区區町村路街巷道][\p{Han}\p{Katakana}\da-z-]{0,30}\d[号號室楼樓番目]?|\d[\p{Thai}\d/. ]{12,120}"
)
IN_UNSPACED = re.compile(f"[{UNSPACED}]")
BLOB = re.compile(r"(?<![a-z0-9+/])[a-z0-9+/]{121,}+")
ANNOUNCED_BY: dict[Label, tuple[str, ...]] = {
    "private_person": ("intro", "kin", "asks_name"),
    "private_email": ("email",),
    "private_phone": ("phone",),
    "private_address": ("address", "resides"),
    "account_number": ("number", "handle"),
    "secret": ("password", "passphrase", "pin"),
}


def vet(page: Page, previous: Page | None, proposals: Iterable[Hit], known: Sequence[Hit]) -> Iterator[Hit]:
    """`known` are the rules' hits, whose edges are better than the model's."""
    taken = bytearray(len(page.text))
    for start, end, label in known:
        if label != "private_person":
            taken[start:end] = b"\1" * (end - start)
    for blob in BLOB.finditer(page.text):  # the gates decode these; a part of one is never a value
        taken[blob.start() : blob.end()] = b"\1" * len(blob[0])
    for proposal in proposals:
        hits = list(PARTS[proposal.label](page, proposal)) if proposal.label in PARTS else []
        if proposal.label in ("private_person", "private_address", "secret"):  # the label is often wrong for numbers
            codes = _codes(page, proposal._replace(label="account_number"))
            hits += (code for code in codes if "/" not in page.text[code.start : code.end])
        if not hits and _is_announced(page, previous, proposal):
            hits = list(_as_proposed(page, proposal))
        for hit in hits:
            # The rules know only the usual ways to end an address.
            widens = (
                hit.label == "private_address" and page.cased[hit.start : hit.end] != page.text[hit.start : hit.end]
            )
            if widens or not any(taken[hit.start : hit.end]):
                yield hit


def _is_announced(page: Page, previous: Page | None, proposal: Hit) -> bool:
    """Whether the user was about to give such a value. Then it needs no usual shape: a pass phrase, a farm's name."""
    if page.turn.role not in ("user", "tool"):
        return False
    kinds, start = ANNOUNCED_BY.get(proposal.label, ()), proposal.start
    asked = previous and previous.turn.role == "assistant" and start < 40
    return any(
        mentions(page, kind, start - 50, start)
        or (asked and previous and mentions(previous, kind, len(previous.text) - 150, len(previous.text)))
        for kind in kinds
    )


def _as_proposed(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end = _whole_tokens(page.text, proposal)
    value = page.text[start:end]
    ordinary = [zipf(word, page.language) > 4.5 or is_label(word, page.language) for word in WORD.findall(value)]
    common = any(ordinary) if proposal.label == "private_person" else all(ordinary) and len(ordinary) < 3
    if 3 < len(value) <= 80 and not common and not re.search(r"[\n<>{}=()\[\]]", value) and not page.in_code(start):
        yield Hit(start, end, proposal.label)


def _codes(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end = _whole_tokens(page.text, proposal)
    # A turn of a few words with a number in it is an answer, however short the number or loosely typed.
    brief = page.turn.role == "user" and len(page.text) <= BRIEF and (loose := LOOSE_CODE.search(page.text, start, end))
    for code in (
        [loose]
        if brief and loose
        else (PHONE if proposal.label == "private_phone" else CODE).finditer(page.cased, start, end)
    ):
        digits, letters = sum(map(str.isdigit, code[0])), sum(map(str.isalpha, code[0]))
        jumbled = letters > 2 * digits and not code[0].isupper() and not code[0].islower()
        worded = len(re.findall(r"[a-z]{4,}", code[0])) > 1 or ("/" in code[0] and letters > digits)
        if digits + letters < (4 if brief else 6) or not digits or jumbled or worded or DIGEST.fullmatch(code[0]):
            continue
        if not is_code(page, code) or YEAR.fullmatch(code[0]) or _in_a_sum(page.text, *code.span()):
            continue
        if not follows(page, "public_code", code.start(), LABEL_GAP):
            yield Hit(*code.span(), proposal.label)


def _in_a_sum(text: str, start: int, end: int) -> bool:
    return bool(OPERATOR.search(text, max(0, start - 12), end + 12)) or text.startswith((" prime", " factorial"), end)


def _secrets(page: Page, proposal: Hit) -> Iterator[Hit]:
    """One of several words must be long: passwords and keys hold no spaces."""
    alone = " " not in page.text[proposal.start : proposal.end]
    for token in SECRET.finditer(page.cased, *_whole_tokens(page.text, proposal)):
        value = token[0].rstrip(".;:)]}")
        if not value.isascii() or is_blank(value.lower()) or follows(page, "public_code", token.start(), LABEL_GAP):
            continue
        mixed = (any(map(str.isdigit, value)) and not value.isdigit()) or re.search(r"[!@#$%^&*+]", value[1:])
        random = len(value) >= 20 and not re.search(r"[a-z]{7}|[A-Z]{3}_[A-Z]{3}", value)
        if "://" in value or ("@" in value and ":" in value):  # the rules take the password out of a URL
            continue
        if (mixed and len(value) >= (7 if alone else 12) and not PATH.search(value)) or random:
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
    start, end = _whole_tokens(page.text, proposal)
    parts = list(WORD.finditer(page.cased, start, end_of_address(page, start, end)))
    # In text with capitals, small words at the ends belong to the sentence.
    has_capitals = any(part[0].istitle() for part in parts[1:])
    streets, language = words("street_first", page.language), page.language
    telling = [
        part
        for part in parts
        if part[0][0].isdigit()
        or part[0] in streets
        or not (
            (has_capitals and part[0].islower())
            or is_label(part[0].lower(), language)
            or zipf(part[0].lower(), language) > 6
        )
    ]
    if not telling or any(JUMBLED.search(part[0]) for part in parts):
        return
    start, end = telling[0].start(), telling[-1].end()
    text = date_pattern(language).sub("", page.text[start:end])
    if MARKUP.search(text) or mentions(page, "public_code", start, end):
        return
    names = [part[0] for part in telling if part[0][0].isalpha()]
    numbered = bool(re.search(r"(?<!\w)\d", text))
    has_street = any(name.lower() in address_words("addresses", "streets") for name in names if len(name) > 2)
    has_place = any(name[0].isupper() and len(name) > 3 and zipf(name.lower(), language) < 4.5 for name in names)
    is_postcode = bool(re.search(r"\b\d{5,6}\b", text))
    if (has_street and len(telling) > 1) or (numbered and has_place) or (is_postcode and names):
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
