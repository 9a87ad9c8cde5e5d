"""Dates, towns and links, which identify nobody alone but do in a text about a private person."""

import re
from collections.abc import Iterator, Sequence

from pii_trace.annotate.local.context import follows, mentions, phrases
from pii_trace.annotate.rules.dates import YEAR_ALONE, date_pattern
from pii_trace.annotate.rules.harmless import is_public_site
from pii_trace.annotate.rules.lexicon import zipf
from pii_trace.annotate.rules.names import name_words
from pii_trace.annotate.rules.network import urls
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import listed

EARLIEST_YEAR = 1920  # anything before is history
TOWN, VILLAGE = 4.2, 3.7  # Zipf frequencies; a place that is named more often is too large to identify anyone
FIELD_GAP = r"(?:[^\n.]{0,30}[:|*])?[\s*]{0,30}"
TOWN_BEFORE = re.compile(r"(?<=the )([A-Z][a-z]{2,20}+)(?: [A-Z][a-z]{2,20}+){0,3} $")


def find_circumstances(page: Page, found: Sequence[Hit], proposals: Sequence[Hit]) -> list[Hit]:
    """Only in what the user wrote: the assistant's own dates and links are general knowledge."""
    if page.turn.role != "user":
        return []
    return [*_dates(page, bool(found), proposals), *_towns(page, found), *(_links(page) if found else ())]


def _dates(page: Page, beside_person: bool, proposals: Sequence[Hit]) -> Iterator[Hit]:
    """Of events in someone's life. Timetables and a system's timestamps are left."""
    proposed = {block for start, end, label in proposals if label == "private_date" for block in range(start, end)}
    for date in date_pattern(page.language).finditer(page.text):
        start, end = date.span()
        year, in_words = YEAR_ALONE.search(date[0]), bool(re.search(r"[^\W\d年月日년월일]{3}", date[0]))
        if (year and int(year[0]) < EARLIEST_YEAR) or page.in_code(start):
            continue
        told = (in_words and bool(year or beside_person)) or (follows(page, "on", start) and not in_words)
        if (follows(page, "event", start, FIELD_GAP) and year) or (told and (beside_person or start in proposed)):
            line = page.text.rfind("\n", max(0, start - 80), start)
            if not mentions(page, "schedule", max(line, start - 80), end + 30):
                yield Hit(start, end, "private_date")


def _towns(page: Page, found: Sequence[Hit]) -> Iterator[Hit]:
    """Where someone lives, and the town in the name of their hospital, school, court or prison."""
    homes = list(_places(page, "resides", TOWN))
    yield from homes
    if not found:
        return
    if homes or any(hit.label == "private_date" for hit in found):  # a life story: its small places are telling too
        yield from _places(page, "within", VILLAGE)
    for institution in phrases("institution", page.language).finditer(page.text):
        town = TOWN_BEFORE.search(page.cased, max(0, institution.start() - 70), institution.start())
        if (
            town
            and zipf(town[1].lower(), page.language) < TOWN
            and town[1].lower() not in listed("kinds_of_institution")
        ):
            yield Hit(*town.span(1), "private_address")


def _places(page: Page, kind: str, commonest: float) -> Iterator[Hit]:
    for cue in phrases(kind, page.language).finditer(page.text):
        run = name_words(page, cue.end() + 1)
        if run and all(word[0].istitle() and zipf(word[0].lower(), page.language) < commonest for word in run):
            yield Hit(run[0].start(), run[-1].end(), "private_address")


def _links(page: Page) -> Iterator[Hit]:
    for start, end in urls(page.text):
        url = page.text[start:end]
        if "://" in url and not is_public_site(url) and not page.in_code(start):
            yield Hit(start, end, "private_url")
