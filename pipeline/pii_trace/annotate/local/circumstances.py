"""Dates, towns and links, which identify nobody alone but do in a text about a private person."""

import re
from collections.abc import Iterator, Sequence

from pii_trace.annotate.local.context import follows, mentions, phrases
from pii_trace.annotate.rules.dates import YEAR_ALONE, date_pattern
from pii_trace.annotate.rules.harmless import is_public_site
from pii_trace.annotate.rules.lexicon import UNCOMMON, UNUSUAL, zipf
from pii_trace.annotate.rules.links import links
from pii_trace.annotate.rules.name_words import name_words
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import listed

EARLIEST_YEAR = 1920  # anything before is history
TOWN, VILLAGE = UNCOMMON, UNUSUAL  # a place that is named more often is too large to identify anyone
MONTH_NAME = re.compile(r"[^\W\d年月日년월일]{3}")
FIELD_GAP = r"(?:[^\n.]{0,30}[:|*])?[\s*]{0,30}"
INSTITUTION_NAME = re.compile(r"(?<=the )([A-Z][a-z]{2,20}+)(?: [A-Z][a-z]{2,20}+){0,3} \Z")


def find_circumstances(page: Page, found: Sequence[Hit], proposals: Sequence[Hit]) -> list[Hit]:
    """The assistant's own dates, towns and links are general knowledge, but for a birth date that it reads back."""
    if page.turn.role != "user":
        dates = (
            hit for hit in proposals if hit.label == "private_date" and follows(page, "birth", hit.start, ".{0,6}")
        )
        return [
            Hit(*date.span(), "private_date")
            for hit in dates
            if (date := date_pattern(page.language).match(page.text, hit.start))
        ]
    homes = list(_places(page, "resides", TOWN))
    hits = [*homes, *_dates(page, bool(found), proposals)]
    if found:
        hits += (*_institutions(page), *_links(page))
    if found and (homes or any(hit.label == "private_date" for hit in found)):  # a life story
        hits += _places(page, "within", VILLAGE)
    return hits


def _dates(page: Page, beside_person: bool, proposals: Sequence[Hit]) -> Iterator[Hit]:
    """Of events in someone's life. Plans, timetables and a system's timestamps are left."""
    proposed = {index for start, end, label in proposals if label == "private_date" for index in range(start, end)}
    for date in date_pattern(page.language).finditer(page.text):
        start, end = date.span()
        year = YEAR_ALONE.search(date[0])
        if (year and int(year[0]) < EARLIEST_YEAR) or page.in_code(start):
            continue
        in_words = bool(MONTH_NAME.search(date[0]))
        narrated = (in_words and bool(year or date[0][0].isdigit())) or follows(page, "on", start)
        if (narrated and (beside_person or start in proposed)) or (year and follows(page, "event", start, FIELD_GAP)):
            line = max(start - 80, page.text.rfind("\n", max(0, start - 80), start))
            if not mentions(page, "schedule", line, end + 30):
                yield Hit(start, end, "private_date")


def _places(page: Page, after: str, commonest: float) -> Iterator[Hit]:
    for cue in phrases(after, page.language).finditer(page.text):
        run = name_words(page, cue.end() + 1)
        if run and all(word[0].istitle() and zipf(word[0].lower(), page.language) < commonest for word in run):
            yield Hit(run[0].start(), run[-1].end(), "private_address")


def _institutions(page: Page) -> Iterator[Hit]:
    """The town in the name of a hospital, school, court or prison."""
    for kind in phrases("institution", page.language).finditer(page.text):
        name = INSTITUTION_NAME.search(page.cased, max(0, kind.start() - 70), kind.start())
        town = name[1].lower() if name else ""
        if name and zipf(town, page.language) < TOWN and town not in listed("kinds_of_institution"):
            yield Hit(*name.span(1), "private_address")


def _links(page: Page) -> Iterator[Hit]:
    for link in links(page):
        url = page.text[link.start : link.end]
        if "://" in url and not is_public_site(url) and not page.in_code(link.start):
            yield link
