"""Email addresses, handles, IP and MAC addresses, coordinates, and the URLs and paths that point to a person."""

import ipaddress
import re
from collections.abc import Iterator
from functools import cache

import regex

from pii_trace.annotate.rules.lexicon import could_be_name, is_given_name, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import UNSPACED, listed
from pii_trace.forms.respelled.words import any_of

LETTER = rf"[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]"
# The search is for the "@", and the mailbox is read backwards from it, so that long blobs cost nothing.
AT = regex.compile(r"@| ?[\[({] ?(?:at|@) ?[\])}] ?| @ ")
DOT = r"(?:\.| ?[\[({] ?dot ?[\])}] ?| dot )"
MAILBOX = regex.compile(rf"(?r){LETTER}(?:{LETTER}|[._+%-]|'(?={LETTER})(?<={LETTER}')){{0,63}}", regex.V1)
DOMAIN = regex.compile(rf"(?:{LETTER}(?:{LETTER}|-){{0,62}}+{DOT}){{1,6}}(?:[a-z]{{2,24}}+|рф|укр)", regex.V1)
SPOKEN_DOMAIN = re.compile(r" at [a-z0-9-]{2,30}+(?: dot [a-z]{2,12}+){1,3}\b")
SPOKEN_MAILBOX = regex.compile(r"(?r)[a-z0-9._]{1,30}(?: (?:dot|underscore|dash) [a-z0-9]{1,30}){0,3}")
HANDLE = re.compile(r"@(?<![a-z0-9_/.@].)([a-z_][a-z0-9_.]{1,29}[a-z0-9_])(?![a-z0-9_(/-]|\.[a-z])")
USERNAME = re.compile(r"[\"'`@]?([a-z0-9][a-z0-9_.-]{1,38}[a-z0-9_](?:#\d{4})?)(?![a-z0-9_@(\[])")
CLAUSE_END = re.compile(r" ?(?:[^\w\s/]|\n|$)| (?:and|und|et|y|e|и) |[^ -~]")
HOME = re.compile(r"[/\\](?:Users|home)[/\\]{1,2}([^\W\d][\w.-]{1,31})")
IPV4 = re.compile(r"\d(?<![a-z0-9.].)(?<!version .)\d{0,2}+(?:\.\d{1,3}+){3}(?![a-z0-9]|\.\d)")
HEX_GROUPS = re.compile(r"(?<![a-z0-9:])(?:[0-9a-f]{0,4}+:){2,7}+[0-9a-f]{1,4}+(?![a-z0-9]|:[0-9a-f])")
MAC = re.compile(r"(?<![a-z0-9:-])[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}(?![a-z0-9]|\1[0-9a-f])")
HAS_HEX_GROUPS = re.compile(r"[:-](?:[0-9a-f]{1,4}[:-][0-9a-f]{1,4}[:-]|:[0-9a-f])")
COORDINATES = re.compile(r"-?\d{1,3}\.\d{3,15}(?:°? ?[nsew]\b)?(?:,? {1,2}-?\d{1,3}\.\d{3,15}(?:°? ?[nsew]\b)?)?")
URL_ANCHOR = re.compile(r"\.[a-z]{2,12}+(?::\d{2,5})?[/?]|://")
URL_HEAD = regex.compile(r"(?r)(?:[a-z]{2,12}://)?[a-z0-9.-]{0,120}")
URL_TAIL = re.compile(rf"[^\s<>\"'`|)\]}}\\{UNSPACED}、。]{{0,2000}}+")
SITE = re.compile(r"(?<![a-z0-9@.-])(?:https?://)?(?:[a-z0-9-]{1,63}+\.){1,5}[a-z]{2,12}+(?![a-z0-9@(])")


def find_network(page: Page) -> Iterator[Hit]:
    text = page.text
    if "@" in text or "at]" in text or "at)" in text or " dot " in text:
        yield from _emails(page)
        yield from _handles(page)
    if "/" in text:
        yield from (Hit(start, end, "private_url") for start, end in urls(text) if is_personal_url(text[start:end]))
    yield from (Hit(*match.span(), "private_url") for match in IPV4.finditer(text) if _is_ip(match[0]))
    if HAS_HEX_GROUPS.search(text):
        yield from (
            Hit(*match.span(), "other_pii")
            for match in MAC.finditer(text)
            if not match[0][::3].isdigit() or not match[0][1::3].isdigit() or match[1] == ":"
        )
        for match in HEX_GROUPS.finditer(text):
            if len(match[0]) > 9 and _is_ip(match[0]):
                yield Hit(*match.span(), "private_url")


def home_folders(source: str) -> Iterator[tuple[int, int]]:
    """On the source text, as folding reads the "\\n" of "C:\\Users\\nina" as a line break."""
    if "Users" in source or "home/" in source:
        yield from (match.span(1) for match in HOME.finditer(source) if is_own_handle(match[1].lower(), "en"))


def urls(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while anchor := URL_ANCHOR.search(text, position):
        pivot = anchor.end() if anchor[0] == "://" else anchor.start()
        head, tail = URL_HEAD.match(text, max(position, pivot - 135), pivot), URL_TAIL.match(text, pivot)
        position = max(anchor.end(), tail.end() if tail else 0)
        if head and head[0] and tail:
            yield head.start(), pivot + len(tail[0].rstrip(".,;:!?*"))


def is_personal_url(url: str) -> bool:
    """A profile, a personal site, a private share link, or a URL that carries a user's id or credentials."""
    return bool(_personal_url().search(url))


def read_handle(page: Page, slot: Slot) -> Iterator[Hit]:
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    match = USERNAME.match(page.text, start)
    if not match or not is_own_handle(match[1], page.language):
        return
    if not slot.quoted and (page.in_code(start) or page.text.endswith("= ", 0, start)):
        return  # a variable
    if match[1].isalpha() and not slot.quoted:  # a bare word must be all that is said
        announced = slot.labelled or slot.asked or page.text[slot.start : start].strip()
        if page.text.endswith("user", 0, slot.start) or page.text.endswith("user: ", 0, slot.start):
            return  # "the user is ...", or a line of a transcript
        if not announced or match[1].endswith(("ed", "ing", "ble")) or not CLAUSE_END.match(page.text, match.end()):
            return
    yield Hit(*match.span(1), "private_person")


def read_site(page: Page, slot: Slot) -> Iterator[Hit]:
    site = SITE.search(page.text, slot.start, slot.end)
    if site and site.start() - slot.start < 20 and site[0].rpartition(".")[2] not in listed("file_types"):
        tail = URL_TAIL.match(page.text, site.end())
        yield Hit(site.start(), site.end() + len(tail[0].rstrip(".,;:!?*") if tail else ""), "private_url")


def read_coordinates(page: Page, slot: Slot) -> Iterator[Hit]:
    if match := COORDINATES.match(page.text, skip_fillers(page, slot.start)):
        yield Hit(*match.span(), "private_address")


def _emails(page: Page) -> Iterator[Hit]:
    text = page.text
    for at in AT.finditer(text):
        if IPV4.match(text, at.end()) and (login := MAILBOX.match(text, max(0, at.start() - 64), at.start())):
            if is_own_handle(login[0], page.language):
                yield Hit(*login.span(), "private_person")
        domain = DOMAIN.match(text, at.end())
        mailbox = domain and MAILBOX.match(text, max(0, at.start() - 64), at.start())
        if domain and mailbox and domain[0].rpartition(".")[2] not in listed("file_types"):
            spaced_code = at[0] == " @ " and (page.in_code(at.start()) or len(mailbox[0]) < 3)
            if not spaced_code and mailbox[0] != "git":
                yield Hit(mailbox.start(), domain.end(), "private_email")
    for spoken in SPOKEN_DOMAIN.finditer(text):
        if mailbox := SPOKEN_MAILBOX.match(text, max(0, spoken.start() - 64), spoken.start()):
            yield Hit(mailbox.start(), spoken.end(), "private_email")


def _handles(page: Page) -> Iterator[Hit]:
    for match in HANDLE.finditer(page.text):
        start, end = match.span(1)
        line_alone = (
            page.text[end : end + 1] == "\n"
            and not page.text[max(0, start - 5) : start - 1].rpartition("\n")[2].strip()
        )
        annotation = line_alone or page.cased[start + 1 : end] != match[1][1:] or page.in_code(start)
        if not annotation and is_own_handle(match[1], page.language):
            yield Hit(start, end, "private_person")


def is_own_handle(handle: str, language: str) -> bool:
    """Not a stock account such as "admin", and not made of ordinary words alone."""
    parts = re.findall(r"[^\W\d_]+", handle)
    if not parts or handle in listed("stock_accounts") or all(part in listed("stock_words") for part in parts):
        return False
    numbered = bool(re.search(r"\d\d", handle))
    return numbered or any(
        (is_given_name(part) and could_be_name(part, language)) or not zipf(part, language) for part in parts
    )


def _is_ip(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    outline = address.version == 4 and len(text) < 9  # "4.2.1.3" numbers a section or a version
    return not (outline or address.is_loopback or address.is_unspecified or text.startswith(("255.", "0.")))


@cache
def _personal_url() -> re.Pattern[str]:
    host = r"^(?:https?://)?(?:[a-z]{1,3}\.)?"
    return re.compile(
        rf"{host}{any_of(listed('profile_sites'))}/@?[\w.-]{{2,}}+/?(?:$|\?|status/)|{host}(?:[\w-]+\.)?{any_of(listed('share_links'))}."
        rf"|/(?:~|@(?![\w-]+/)|(?:users?|u|profiles?|members?|people|patients?|customers?)/(?=[\w.-]*\d\d|\w+[._-]\w+/?$))\w"
        rf"|[?&]{any_of(listed('personal_parameters'))}=[\w.@+-]{{5}}"
    )
