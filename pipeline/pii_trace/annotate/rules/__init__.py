"""The `rules` detector: values that their shape gives away, and values that a cue word or a field's name announces."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from pii_trace.annotate.rules import (
    addresses,
    codes,
    dates,
    devices,
    keys,
    links,
    logins,
    mailboxes,
    names,
    secrets,
    streets,
    unspaced_names,
)
from pii_trace.annotate.rules.cues import STREET_WORDS, Cue, find_cues
from pii_trace.annotate.rules.formats import find_formats
from pii_trace.annotate.rules.harmless import is_harmless, is_made_up, is_sample
from pii_trace.annotate.rules.name_places import find_owners, find_patronymics, name_slots
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.phones import find_spoken
from pii_trace.annotate.rules.slots import answer_slots, asks_for, slots_after
from pii_trace.annotate.rules.tables import table_slots
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detection, Span, Turn

__all__ = ["detect", "find", "is_harmless"]

BY_SHAPE = (
    keys.find_keys,
    logins.find_logins,
    mailboxes.find_emails,
    mailboxes.find_handles,
    links.find_links,
    devices.find_devices,
    find_formats,
    find_spoken,
    addresses.find_addresses,
    find_patronymics,
)
AFTER_CUE: dict[str, Callable[[Page, Slot], Iterable[Hit]]] = {
    **dict.fromkeys(("name", "intro", "role", "heading", "lead", "kin", "title"), names.read_name),
    "name_part": names.read_name_part,
    **dict.fromkeys(codes.EXPECTED, codes.read_code),
    **dict.fromkeys(("password", "token"), secrets.read_secret),
    "key": secrets.read_key,
    "passphrase": secrets.read_passphrase,
    "birth": dates.read_birth_date,
    "address": addresses.read_address,
    "place": addresses.read_coordinates,
    "handle": mailboxes.read_handle,
    "site": links.read_site,
}
AROUND_CUE: dict[str, Callable[[Page, Cue], Iterable[Hit]]] = {
    **dict.fromkeys(STREET_WORDS, streets.around_street_word),
    "honorific": unspaced_names.before_honorific,
    "born_last": dates.before_born,
}
# A cue of these kinds, just before an example value, makes it the user's own: "my email is test@example.com".
CLAIMS = {"phone", "email", "ip", "site", "intro", "name", "role", "lead", "kin", "address", "password", "pin"}
CLAIM_REACH = 20  # characters
NEVER_PUBLIC = {"account_number", "private_phone", "private_email"}  # what no biography gives
LONGEST_REMEMBERED = 30_000  # characters in a turn; with longer ones the cache could take gigabytes


def detect(conversations: Sequence[Conversation]) -> list[Detection]:
    return [Detection(tuple(find(c.turns, language_of(c)))) for c in conversations]


def find(turns: Sequence[Turn], language: str) -> list[Span]:
    """Sorted, disjoint spans. Other mentions of their values are left to `spread`."""
    pages = [Page(turn, language) for turn in turns]
    return to_spans(pages, find_hits(pages))


def find_hits(pages: Sequence[Page]) -> Iterator[list[Hit]]:
    """Each page's hits, which may overlap."""
    asked: frozenset[str] = frozenset()
    for page in pages:
        read = _read_again if len(page.turn.text) <= LONGEST_REMEMBERED else _read
        hits, asked = read(page, asked if page.turn.role == "user" else frozenset())
        yield list(hits)


def to_spans(pages: Sequence[Page], hits: Iterable[Iterable[Hit]]) -> list[Span]:
    spans: list[Span] = []
    for index, (page, on_page) in enumerate(zip(pages, hits, strict=True)):
        found = [Hit(*page.folded.source(start, end), label) for start, end, label in on_page]
        found += (Hit(start, end, "private_person") for start, end in logins.home_folders(page.turn.text))
        spans += (Span(index, *hit) for hit in disjoint(found))
    return spans


def disjoint(hits: Iterable[Hit]) -> list[Hit]:
    """Overlapping hits become one, with the label of the longest, or else of the first given."""
    merged: list[Hit] = []
    longest = 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        if not merged or hit.start >= merged[-1].end:
            merged.append(hit)
            longest = hit.end - hit.start
        else:
            label = hit.label if hit.end - hit.start > longest else merged[-1].label
            merged[-1] = Hit(merged[-1].start, max(hit.end, merged[-1].end), label)
            longest = max(longest, hit.end - hit.start)
    return merged


def _read(page: Page, asked: frozenset[str]) -> tuple[tuple[Hit, ...], frozenset[str]]:
    """The page's hits, given the kinds of value that it was `asked` for, and the kinds that it asks for in turn."""
    cues = find_cues(page)
    cued = list(slots_after(page, cues))
    slots = [*cued, *table_slots(page, cues), *answer_slots(page, asked), *name_slots(page)]
    if not names.has_name_fields(page, cues):
        slots = [slot for slot in slots if slot.kind != "name_part"]
    claims = sorted(slot.start for slot in cued if slot.kind in CLAIMS)
    hits = [hit for hit in _hits(page, cues, slots) if _is_private(page, hit, claims)]
    owners = [owner for owner in find_owners(page, hits) if _is_private(page, owner, claims)]
    if page.turn.role == "assistant" and any(hit.label in NEVER_PUBLIC for hit in hits):
        hits += dates.every_birth_date(page, cues, slots)  # it may have worked one out from a national number
    return (*hits, *owners), asks_for(page, cues)


# A system prompt opens every conversation of a log, and a repaired record is scanned again.
_read_again = lru_cache(maxsize=128)(_read)


def _hits(page: Page, cues: Sequence[Cue], slots: Sequence[Slot]) -> Iterator[Hit]:
    """Surest label first: a field's name, then a value's shape, then the nearest cue in the sentence."""
    announced = sorted((slot for slot in slots if slot.kind in AFTER_CUE), key=_nearest_first)
    for slot in announced:
        if slot.labelled:
            yield from AFTER_CUE[slot.kind](page, slot)
    for finder in BY_SHAPE:
        yield from finder(page)
    for slot in announced:
        if not slot.labelled:
            yield from AFTER_CUE[slot.kind](page, slot)
    for cue in cues:
        for kind in sorted(cue.kinds & AROUND_CUE.keys()):
            yield from AROUND_CUE[kind](page, cue)


def _nearest_first(slot: Slot) -> tuple[int, bool, str]:
    """Of the things that one question asks for, an account number takes what fits no other."""
    return -slot.start, slot.kind in ("number", "reference"), slot.kind


def _is_private(page: Page, hit: Hit, claims: Sequence[int]) -> bool:
    """An example value is still the user's own if they give it as theirs: test data looks like that."""
    value, from_user = page.text[hit.start : hit.end], page.turn.role in ("user", "tool")
    if hit.label != "secret" and page.in_blob(hit.start) and page.in_blob(hit.end - 1):
        return False
    if not from_user and page.in_code(hit.start) and is_sample(value, hit.label):
        return False  # if it came from the user after all, it is spread here from there
    if not is_harmless(value, hit.label):
        return True
    cued = bisect_left(claims, hit.start - CLAIM_REACH) < bisect_right(claims, hit.start)
    numeric = hit.label in ("account_number", "other_pii") or (hit.label == "private_phone" and not is_made_up(value))
    return from_user and (cued or numeric) and not page.in_code(hit.start)
