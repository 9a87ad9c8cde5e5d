"""URLs, and which of them point to a person."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.vocabulary import UNSPACED, listed
from pii_trace.forms.respelled.words import any_of

# The search is for the end of the scheme or of the host, and the start is read backwards from there.
PIVOT = re.compile(r"\.[a-z]{2,12}+(?::\d{2,5})?[/?]|://")
HEAD = regex.compile(r"(?r)(?:[a-z]{2,12}://)?[a-z0-9.-]{0,120}")
TAIL = re.compile(rf"[^\s<>\"'`|)\]}}\\{UNSPACED}、。]{{1,2000}}+")
HOST = re.compile(r"(?<![a-z0-9@./_-])(?:[a-z]{3,5}://)?(?:[a-z0-9-]{1,63}+\.){1,5}([a-z]{2,12}+)(?![a-z0-9@(])")
SITE_REACH = 20  # characters between "my website" and its name


def find_links(page: Page) -> Iterator[Hit]:
    if "/" in page.text:
        yield from (link for link in links(page) if is_personal_url(page.text[link.start : link.end]))


def read_site(page: Page, slot: Slot) -> Iterator[Hit]:
    yield from (site for site in sites(page, slot.start, slot.end) if site.start - slot.start < SITE_REACH)


def links(page: Page) -> Iterator[Hit]:
    """Every URL that has a scheme or a path."""
    position = 0
    while found := PIVOT.search(page.text, position):
        pivot = found.end() if found[0] == "://" else found.start()
        head, end = HEAD.match(page.text, position, pivot), _end(page.text, pivot)
        position = max(found.end(), end)
        if head and head[0]:
            yield Hit(head.start(), end, "private_url")


def sites(page: Page, start: int, end: int) -> Iterator[Hit]:
    """Bare host names too. They look like code and file names, so this is for where a URL is expected."""
    for host in HOST.finditer(page.text, start, end):
        if host[1] not in listed("file_types"):
            has_path = page.text.startswith(("/", "?", ":"), host.end())
            yield Hit(host.start(), _end(page.text, host.end()) if has_path else host.end(), "private_url")


def is_personal_url(url: str) -> bool:
    """A profile, a private share link, or a URL that carries a user's id or credentials."""
    return bool(_personal().search(url))


def _end(text: str, position: int) -> int:
    tail = TAIL.match(text, position)
    return position + len(tail[0].rstrip(".,;:!?*") if tail else "")


@cache
def _personal() -> re.Pattern[str]:
    opening = r"^(?:https?://)?(?:(?!api)[a-z]{1,3}\.|mobile\.)?"
    people = r"(?:users?|u|profiles?|members?|people|patients?|customers?)"
    kinds = (
        rf"{opening}{any_of(listed('profile_sites'))}/@?[\w.-]{{2,}}+/?(?:$|\?|status/|\d+$)",
        rf"{opening}(?:[\w-]+\.)?{any_of(listed('share_links'))}.",
        rf"/(?:~|@(?![\w-]+/)|{people}/(?=[\w.-]*\d\d|\w+(?!\.html)[._-]\w+/?$))\w",
        r"[?&](?:q|ll|query|destination)=-?\d{1,3}\.\d{4,15},",  # a pin on a map
        rf"[?&]{any_of(listed('personal_parameters'))}=[\w.@+-]{{5}}",
    )
    return re.compile("|".join(kinds))
