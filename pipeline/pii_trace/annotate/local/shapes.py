"""The parts of a span of the model's that have the shape of a number, secret, email address, URL or address."""

import re
from collections.abc import Iterator

import regex

from pii_trace.annotate.local.context import follows, mentions
from pii_trace.annotate.rules.address_edges import address_from, end_of_address, with_rest_of_address
from pii_trace.annotate.rules.addresses import COORDINATES
from pii_trace.annotate.rules.codes import CODE, YEAR, is_code
from pii_trace.annotate.rules.dates import date_pattern
from pii_trace.annotate.rules.harmless import is_public_site
from pii_trace.annotate.rules.lexicon import COMMON, FUNCTION_WORD, zipf
from pii_trace.annotate.rules.links import sites
from pii_trace.annotate.rules.name_words import JUMBLED
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.secrets import is_blank
from pii_trace.annotate.rules.vocabulary import UNSPACED_RUN, is_label, words
from pii_trace.forms.respelled.words import words as address_words

LABEL_GAP = r"(?:[\W_]{0,3}\p{L}{1,8})?[\W_]{0,8}"  # what may stand between "invoice" and its number
MACHINE_MADE = re.compile(
    r"""[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} | [a-z]{3,}-[0-9a-f]{8,10}-\w{5}  # a UUID, a container
    | [0-9a-f]{32} | [0-9a-f]{40} | [0-9a-f]{64} | 1[4-9]\d{8}(?:\d{3})?                  # a digest, a Unix time""",
    re.VERBOSE,
)
ARITHMETIC = re.compile(r"\d ?[*×÷^] ?\d|\d [+/=x] \d|\d (?:a )?(?:prime|factorial)")
BRIEF = 40  # characters. A turn this short is an answer, however short its number or loosely typed: "kj 28 w 5"
LOOSE_CODE = re.compile(
    r"(?:\b(?!(?:i[dnst]|its|no|at|to|o[nfr]|my|for|the|and|ssn|pin) )[a-z]{1,3} ?)?"
    r"\d++(?:[ -]?(?:\d++|[a-z]\b|[a-z]{1,2} (?=\d)))*+(?![.,:/]?\w)"
)
TOKEN = re.compile(r"[^\s\"'`<>,=]{4,2000}+(?:={1,2}(?!\w))?")
PATH_OR_URL = re.compile(r"[a-z]{3}/[a-z]{3}|_[a-z]{4,}_|\.[a-z]{2,4}$|://|@.*:")
BROKEN_EMAIL = re.compile(r"\w\s?@\s?[a-z]|\w ?(?:g ?mail|hotmail|yahoo|outlook|icloud)|\w at \w+[. ]\w")
WORD = regex.compile(r"[\p{L}\p{M}\d][\p{L}\p{M}\d'-]*+")
MARKUP = re.compile(r"[<>{}=|_\"@%$€]|://")
UNSPACED_PLACE = regex.compile(
    r"""[\p{Hangul}\d ]{2,40}[로길동리][ ]?산?[ ]?\d[\d-]*(?:번?길[ ]?\d+)?(?:[, ]+\d+[동호층])*
    | (?:(?![我住在是到的址])[\p{Han}\p{Katakana}]){0,20}[市区區町村路街巷道]
      [\p{Han}\p{Katakana}\da-z-]{0,30}\d[号號室楼樓番目]?
    | \d[\p{Thai}\d/. ]{12,120}""",
    regex.VERBOSE,
)


def codes_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end, label = proposal
    brief = page.turn.role == "user" and len(page.text) <= BRIEF
    codes = list(LOOSE_CODE.finditer(page.text, start, end)) if brief else []
    for code in codes or (PHONE if label == "private_phone" else CODE).finditer(page.cased, start, end):
        if _is_identifier(page, code, shortest=4 if brief or follows(page, "numbered", code.start(), LABEL_GAP) else 6):
            yield Hit(*code.span(), label)


def secrets_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    """One of several words must be long: keys hold no spaces, and a pass phrase is kept by its cue."""
    shortest = 12 if " " in page.text[proposal.start : proposal.end] else 7
    for token in TOKEN.finditer(page.cased, proposal.start, proposal.end):
        value = token[0].rstrip(".;:)]}")
        mixed = re.search(r"\d\D|\D\d|.[!@#$%^&*+]", value) and len(value) >= shortest
        random = len(value) >= 20 and not re.search(r"[a-z]{7}|[A-Z]{3}_[A-Z]{3}", value)
        if not (mixed or random) or not value.isascii() or PATH_OR_URL.search(value) or is_blank(value.lower()):
            continue
        if not follows(page, "public_code", token.start(), LABEL_GAP):
            yield Hit(token.start(), token.start() + len(value), "secret")


def emails_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    """The rules have every well-formed address. This is for those typed without their punctuation."""
    if (
        proposal.end - proposal.start < 60
        and not page.text.startswith("git@", proposal.start)
        and BROKEN_EMAIL.search(page.text, proposal.start, proposal.end)
    ):
        yield proposal


def links_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    found = sites(page, proposal.start, proposal.end)
    return (site for site in found if not is_public_site(page.text[site.start : site.end]))


def addresses_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end, label = proposal
    if UNSPACED_RUN.search(page.text, start, end):
        yield from (Hit(*place.span(), label) for place in UNSPACED_PLACE.finditer(page.text, start, end))
        return
    if (point := COORDINATES.search(page.text, start, end)) and " " in point[0]:
        yield Hit(*point.span(), label)
    parts = list(WORD.finditer(page.cased, start, end_of_address(page, start, end)))
    has_capitals = any(part[0].istitle() for part in parts[1:])
    telling = [part for part in parts if _is_of_address(part[0], page.language, has_capitals)]
    if telling and not any(JUMBLED.search(part[0]) for part in parts):
        start, end = telling[0].start(), telling[-1].end()
        if _is_address(page, start, end, [part[0] for part in telling]):
            run = address_from(page, start)
            # Without capitals, the model's end is as likely to be the sentence's.
            end = run if run > start and not has_capitals and not page.text[start:end].isascii() else max(end, run)
            yield Hit(start, with_rest_of_address(page, end), label)


def is_impersonal(page: Page, start: int, end: int) -> bool:
    """A number in a sum, or one after a word such as "flight"."""
    in_a_sum = ARITHMETIC.search(page.text, max(0, start - 12), end + 12)
    return bool(in_a_sum) or follows(page, "public_code", start, LABEL_GAP)


def _is_street_word(word: str) -> bool:
    return len(word) > 2 and word.lower() in address_words("addresses", "streets")


def _is_identifier(page: Page, code: re.Match[str], shortest: int) -> bool:
    value = code[0]
    digits, letters = sum(map(str.isdigit, value)), sum(map(str.isalpha, value))
    jumbled = letters > 2 * digits and not value.isupper() and not value.islower()
    worded = len(re.findall(r"[a-z]{4,}", value)) > 1 or ("/" in value and letters > digits)
    measure = re.fullmatch(
        r"[A-Z]{2,3}(?:-\d)? \d{1,4}(?:/\d+)?|\d{2,3}/\d{2,3}|\d{1,3}(?:\.\d+){3}|KB\d+", value
    )  # or a version
    if value.count(" ") > 1 and letters > digits:  # a line in capitals
        return False
    if not digits or digits + letters < shortest or jumbled or worded or measure:
        return False
    if MACHINE_MADE.fullmatch(value) or YEAR.fullmatch(value) or not is_code(page, code):
        return False
    return not is_impersonal(page, *code.span())


def _is_of_address(word: str, language: str, has_capitals: bool) -> bool:
    """In text with capitals, small words at the ends of a span belong to the sentence around it."""
    if word[0].isdigit() or word.lower() in words("street_first", language) or word in ("ul", "str", "av"):
        return True
    ordinary = is_label(word.lower(), language) or zipf(word.lower(), language) > FUNCTION_WORD
    return not ordinary and not (has_capitals and word.islower())


def _is_address(page: Page, start: int, end: int, parts: list[str]) -> bool:
    """It has a street word, a postcode, or a number and a name."""
    text = date_pattern(page.language).sub("", page.text[start:end])
    names = [part for part in parts if part[0].isalpha()]
    if len(parts) < 2 or not names or MARKUP.search(text) or mentions(page, "public_code", start, end):
        return False
    has_street = any(_is_street_word(name) for name in names)
    capitalised = [name for name in names if len(name) > 2 and name[0].isupper()]
    has_place = any(zipf(name.lower(), page.language) < COMMON for name in capitalised)
    numbered = re.search(r"(?<!\w)\d", text) and (has_place or (capitalised and len(parts) > 2))
    return bool(has_street or numbered or re.search(r"\b\d{5,6}\b", text))
