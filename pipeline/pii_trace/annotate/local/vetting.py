"""Cut each of the model's spans down to the parts that can be what it says they are.

The model is sure of nearly all that it marks, a heading or half a sentence too, so its confidence is no filter.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from pii_trace.annotate.local import shapes
from pii_trace.annotate.local.context import asked_for, mentions
from pii_trace.annotate.local.people import names_within
from pii_trace.annotate.rules.address_edges import address_from
from pii_trace.annotate.rules.dates import date_pattern
from pii_trace.annotate.rules.lexicon import COMMON, is_listed_name, zipf
from pii_trace.annotate.rules.name_words import JUMBLED
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import UNSPACED_RUN, is_label
from pii_trace.records import Label

# Dates are judged by their circumstances instead.
WITHIN: dict[Label, Callable[[Page, Hit], Iterable[Hit]]] = {
    "private_person": names_within,
    "private_email": shapes.emails_within,
    "private_phone": shapes.codes_within,
    "private_address": shapes.addresses_within,
    "private_url": shapes.links_within,
    "account_number": shapes.codes_within,
    "secret": shapes.secrets_within,
}
ANNOUNCED_BY: dict[Label, tuple[str, ...]] = {
    "private_person": ("intro", "kin", "asks_name"),
    "private_email": ("email",),
    "private_phone": ("phone",),
    "private_address": ("address", "resides"),
    "account_number": ("number", "handle"),
    "secret": ("password", "passphrase", "pin"),
}
CUE_REACH = 50  # characters
LEAD_IN = regex.compile(rf"(?r)[^<>{{}}]{{0,{CUE_REACH}}}")  # another field's name announces nothing
BLOB = re.compile(r"(?<![a-z0-9+/])[a-z0-9+/]{121,}+")
TOKEN_BEFORE = regex.compile(r"(?r)(?:[a-z0-9]-?){1,40}[a-z0-9]")
TOKEN_AFTER = re.compile(r"(?<=[a-z0-9])(?:[-_]?[a-z0-9]){0,80}")
BETWEEN_LINES = regex.compile(r"[, ]{0,2}\n?[, ]{0,2}(?:\p{Lu}\p{L}{1,20}[, ]{0,2}\n?[, ]{0,2}){0,2}")
# A name, a house number and then a postcode or a town; or a number, a name and a flat.
STREET_AND_NUMBER = regex.compile(
    r"\p{Lu}\p{Ll}++(?: \p{L}{2,12}+){0,2} \d{1,3}\.?(?=, (?:\d\d-?\d{2,3} )?\p{Lu}\p{Ll}{2}\p{L}*+(?! \d))"
    r"|\b\d{1,5} \p{Lu}[\w ]{2,30}? (?i:apt|suite|unit|lot) \d"
)
INITIALS = regex.compile(r"(?:\p{Lu}\. ?){2,3}\)?|\p{Lu}{2}")
ONE_VALUE = re.compile(r"[^\n<>{}=(\[\]]{2,80}")


def vet(page: Page, previous: Page | None, proposals: Sequence[Hit], known: Sequence[Hit]) -> Iterator[Hit]:
    """`known` were found before, and have better edges."""
    if not proposals:
        return
    # The gates decode a blob, and a part of one is no value.
    blobs = (Hit(*blob.span(), "other_pii") for blob in BLOB.finditer(page.text))
    taken = covered(page, [*blobs, *(hit for hit in known if hit.label != "private_person")])
    for proposal in _joined(page, proposals):
        for hit in _parts(page, previous, _whole_tokens(page.text, proposal), personal=bool(known)):
            # The rules know only the usual forms of an address. Capitals show that a longer one has sound edges.
            widens = hit.label == "private_address" and any(map(str.isupper, page.cased[hit.start : hit.end]))
            if widens or not any(taken[hit.start : hit.end]):
                yield hit


def covered(page: Page, hits: Iterable[Hit]) -> bytearray:
    """For each character, whether it lies in one of the hits."""
    inside = bytearray(len(page.text))
    for start, end, _ in hits:
        inside[start:end] = b"\1" * (end - start)
    return inside


def _joined(page: Page, proposals: Iterable[Hit]) -> list[Hit]:
    """The model marks an address line by line, and skips the town."""
    joined: list[Hit] = []
    for hit in proposals:
        both = bool(joined) and joined[-1].label == hit.label == "private_address"
        if both and BETWEEN_LINES.fullmatch(page.cased, joined[-1].end, hit.start):
            joined[-1] = joined[-1]._replace(end=hit.end)
        else:
            joined.append(hit)
    return joined


def _parts(page: Page, previous: Page | None, proposal: Hit, personal: bool) -> list[Hit]:
    """The model's label is often wrong where its mark is right, so other readings are tried too.

    In a `personal` turn, one in which the rules have found something, a mark gets the benefit of the doubt.
    """
    label = proposal.label
    hits = list(WITHIN[label](page, proposal)) if label in WITHIN else []
    if label in ("private_person", "private_address", "private_date", "secret"):
        codes = shapes.codes_within(page, proposal._replace(label="account_number"))
        hits += (code for code in codes if _is_plain_code(page.text[code.start : code.end], label))
    if page.turn.role not in ("user", "tool"):
        return hits
    street = STREET_AND_NUMBER.search(page.cased, proposal.start, proposal.end + 16)
    if street and street.start() < proposal.end and label in ("private_person", "account_number"):
        hits.append(Hit(street.start(), max(street.end(), address_from(page, street.start())), "private_address"))
    if hits:
        return hits
    expected = _is_announced(page, previous, proposal) or (personal and _is_telling(page, proposal))
    if expected and _is_one_value(page, proposal):
        return [proposal]
    names = names_within(page, proposal) if label in ("private_address", "account_number") else ()
    return [name for name in names if any(map(is_listed_name, page.text[name.start : name.end].split()))]


def _is_telling(page: Page, proposal: Hit) -> bool:
    """Initials, a login name, or a place with a number or a rare name."""
    start, end, label = proposal
    value = page.cased[start:end]
    if label == "private_person":
        login = page.language == "en" and value.isalpha() and value.islower() and not zipf(value, "en")
        return login or bool(INITIALS.fullmatch(value))
    unusual = any(word.isdigit() or not zipf(word.lower(), page.language) for word in shapes.WORD.findall(value))
    if label != "private_address" or value.isupper() or value.islower() or UNSPACED_RUN.search(value):
        return False
    dated = date_pattern(page.language).search(page.text, start, end)
    return unusual and not dated and not mentions(page, "public_code", start - 12, end)


def _is_plain_code(code: str, marked_as: Label) -> bool:
    return code.isdigit() and len(code) > 8 if marked_as == "private_date" else "/" not in code


def _is_announced(page: Page, previous: Page | None, proposal: Hit) -> bool:
    """Whether the user was about to give such a value. Then it needs no usual shape: a pass phrase, a farm's name."""
    start = proposal.start
    lead_in = LEAD_IN.match(page.text, endpos=start)
    return any(
        mentions(page, kind, lead_in.start() if lead_in else start, start)
        or (start < CUE_REACH and asked_for(previous, kind))
        for kind in ANNOUNCED_BY.get(proposal.label, ())
    )


def _is_one_value(page: Page, proposal: Hit) -> bool:
    """Not code, and not a piece of the sentence."""
    start, end, label = proposal
    words = shapes.WORD.findall(page.text, start, end)
    ordinary = [zipf(word, page.language) > COMMON or is_label(word, page.language) for word in words]
    prose = any(ordinary) or len(words) > 3 if label == "private_person" else all(ordinary) and len(words) < 3
    if label != "secret" and JUMBLED.search(page.cased[start:end].partition(" ")[0]):
        return False
    return not prose and not page.in_code(start) and bool(ONE_VALUE.fullmatch(page.text, start, end))


def _whole_tokens(text: str, proposal: Hit) -> Hit:
    start, end, label = proposal
    before, after = TOKEN_BEFORE.match(text, endpos=start + 1), TOKEN_AFTER.match(text, end)
    return Hit(before.start() if before else start, after.end() if after else end, label)
