"""Email addresses and user names."""

import re
from collections.abc import Iterator

import regex

from pii_trace.annotate.rules.devices import IPV4
from pii_trace.annotate.rules.lexicon import could_be_name, is_given_name, is_listed_name, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import LETTER, listed

CHARACTER = rf"(?:{LETTER}|\d)"
DOT = r"(?:\.| ?[\[({] ?dot ?[\])}] ?| dot )"
# The search is for the "@", and the mailbox is read backwards from it, so that long blobs cost nothing.
AT = re.compile(r"@| ?[\[({] ?(?:at|@) ?[\])}] ?| @ ")
MAILBOX = regex.compile(rf"(?r){CHARACTER}(?:{CHARACTER}|[._+%-]|(?<={LETTER})'(?={LETTER})){{0,63}}", regex.V1)
DOMAIN = regex.compile(rf"(?:{CHARACTER}(?:{CHARACTER}|-){{0,62}}+{DOT}){{1,6}}([a-z]{{2,24}}+|рф|укр)", regex.V1)
SPOKEN_DOMAIN = re.compile(r" at [a-z0-9-]{2,30}+(?: dot [a-z]{2,12}+){1,3}\b| at (?:gmail|yahoo|hotmail|outlook)\.com")
SPOKEN_MAILBOX = regex.compile(r"(?r)[a-z0-9._]{1,30}(?: (?:dot|underscore|dash) [a-z0-9]{1,30}){0,3}")
URL_LOGIN = regex.compile(r"(?r)://[^\s:/]{0,64}:\S{0,64}")
PASSWORD_AFTER = re.compile(r"(?: / |:)(?=\S{0,30}\d)(?=\S{0,30}[A-Za-z]{3})([\w!#$%^&*]{8,32})(?![^\s.,])")

MENTION = re.compile(r"@(?<![a-z0-9_/.@].)([a-z_][a-z0-9_.]{1,29}[a-z0-9_])(?![a-z0-9_(/-]|\.[a-z])")
DECORATOR = regex.compile(r"(?<=^\s{0,8}@)\w+$", regex.MULTILINE)
USERNAME = re.compile(
    r"[\"'`@]?([a-z0-9][a-z0-9_.-]{1,38}[a-z0-9_](?:#\d{4}|@[a-z]{3,12}(?!\.?[a-z]))?)(?![a-z0-9_@(\[])"
)
CLAUSE_END = re.compile(r" ?(?:[^\w\s/]|\n|$)| (?:and|und|et|y|e|и) |[^ -~]")
HOME = re.compile(r"[/\\](?:Users|home)[/\\]{1,2}([^\W\d][\w.-]{1,31})")


def find_emails(page: Page) -> Iterator[Hit]:
    text = page.text
    for at in AT.finditer(text) if "@" in text or "at]" in text or "at)" in text else ():
        domain = DOMAIN.match(text, at.end())
        mailbox = (domain or IPV4.match(text, at.end())) and MAILBOX.match(text, endpos=at.start())
        if not mailbox or mailbox[0] == "git" or URL_LOGIN.match(text, endpos=mailbox.start()):
            continue
        if not domain:  # "ssh ines@203.0.113.9"
            if is_own_handle(mailbox[0], page.language):
                yield Hit(*mailbox.span(), "private_person")
            continue
        product = at[0] == " @ " and (page.in_code(at.start()) or len(mailbox[0]) < 3)  # of two matrices
        if not product and domain[1] not in listed("file_types"):
            yield Hit(mailbox.start(), domain.end(), "private_email")
            if password := PASSWORD_AFTER.match(page.cased, domain.end()):
                yield Hit(*password.span(1), "secret")
    for spoken in SPOKEN_DOMAIN.finditer(text):
        if mailbox := SPOKEN_MAILBOX.match(text, endpos=spoken.start()):
            yield Hit(mailbox.start(), spoken.end(), "private_email")


def find_handles(page: Page) -> Iterator[Hit]:
    for mention in MENTION.finditer(page.text):
        start, end = mention.span(1)
        camel_case = page.cased[start + 1 : end] != mention[1][1:] and not is_given_name(_first_hump(page, start))
        annotation = camel_case or page.in_code(start) or (DECORATOR.match(page.text, start) and end < len(page.text))
        if not annotation and is_own_handle(mention[1], page.language):
            yield Hit(start, end, "private_person")


def read_handle(page: Page, slot: Slot) -> Iterator[Hit]:
    text = page.text
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    match = USERNAME.match(text, start)
    if not match or not is_own_handle(match[1], page.language):
        return
    if not slot.quoted and (page.in_code(start) or text.endswith("= ", 0, start)):
        return  # a variable
    if not slot.quoted and match[1].isalpha():  # a bare word must be all that is said
        announced = slot.labelled or slot.asked or text[slot.start : start].strip() or page.lacks_capitals(start)
        about_a_user = text.endswith(("user", "user: "), 0, slot.start) or match[1].endswith(("ed", "ing", "ble"))
        if not announced or about_a_user or not (text[start - 1] == "=" or CLAUSE_END.match(text, match.end())):
            return
    yield Hit(*match.span(1), "private_person")


def home_folders(source: str) -> Iterator[tuple[int, int]]:
    r"""On the source text, as folding reads the "\n" of "C:\Users\nina" as a line break."""
    if "Users" in source or "home/" in source:
        yield from (match.span(1) for match in HOME.finditer(source) if is_own_handle(match[1].lower(), "en"))


def is_own_handle(handle: str, language: str) -> bool:
    """Not a stock account such as "admin", and not made of ordinary words alone."""
    parts = re.findall(r"[^\W\d_]+", handle)
    if handle in listed("stock_accounts") or all(part in listed("stock_words") for part in parts):
        return False
    named = any(is_listed_name(part) and could_be_name(part, language) for part in parts)
    return named or bool(re.search(r"\d\d", handle)) or not all(zipf(part, language) for part in parts)


def _first_hump(page: Page, start: int) -> str:
    return re.split(r"(?<=[a-z])[^a-z]", page.cased[start : start + 20])[0].lower()
