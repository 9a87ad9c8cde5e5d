"""Email addresses and user names."""

import re
from collections.abc import Iterator

import regex

from pii_trace.annotate.rules.devices import IPV4
from pii_trace.annotate.rules.lexicon import could_be_name, could_be_surname, is_given_name, is_listed_name, zipf
from pii_trace.annotate.rules.name_words import name_words
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import value_start
from pii_trace.annotate.rules.vocabulary import LETTER, listed

CHARACTER = rf"(?:{LETTER}|\d)"
DOT = r"(?:\.| ?[\[({] ?dot ?[\])}] ?| dot )"
# The search is for the "@", and the mailbox is read backwards from it, so that long blobs cost nothing.
AT = re.compile(r"@| ?[\[({] ?(?:at|@) ?[\])}] ?| @ ")
BRACKETED_AT = re.compile(r"at ?[\])}]")  # quicker to search for
MAILBOX = regex.compile(rf"(?r){CHARACTER}(?:{CHARACTER}|[._+%-]|(?<={LETTER})'(?={LETTER})){{0,63}}", regex.V1)
DOMAIN = regex.compile(rf"(?:{CHARACTER}(?:{CHARACTER}|-){{0,62}}+{DOT}){{1,6}}([a-z]{{2,24}}+|рф|укр)", regex.V1)
SPOKEN_DOMAIN = re.compile(r" at [a-z0-9-]{2,30}+(?: dot [a-z]{2,12}+){1,3}\b| at (?:gmail|yahoo|hotmail|outlook)\.com")
# These hosts are known even when they are mistyped or cut short: "ann88 @gmail", "ann88@gmail,com".
PROVIDER = re.compile(
    r"(?:@ ?| @| at | arroba )(?:g|hot|proton)mail(?:(?: ?[.,] ?| p[uo]nto )com)?\b"
    r"|@ ?(?:yahoo|outlook|icloud)(?: ?[.,] ?com)?\b"
)
SPOKEN_MAILBOX = regex.compile(r"(?r)[a-z0-9._]{1,30}(?: (?:dot|underscore|dash) [a-z0-9]{1,30}){0,3}")
URL_LOGIN = regex.compile(r"(?r)://(?:[^\s:/]{0,64}:\S{1,128}|[\w-]{20,200})")  # a password or a token
PASSWORD_AFTER = re.compile(r"(?: / |:)(?=\S{0,30}\d)(?=\S{0,30}[A-Za-z]{3})([\w!#$%^&*]{8,32})(?![^\s.,])")

MENTION = re.compile(r"@(?<![a-z0-9_/.@`].)([a-z_][a-z0-9_.]{1,29}[a-z0-9_])(?![a-z0-9_({/-]|\.[a-z])")
DECORATOR = regex.compile(r"(?<=^ {0,16}\t{0,4}@)[\w.]++(?: ++#[^\n]*+)?\r?\n", regex.MULTILINE)
# A variable: after an assignment, or on a block's first line. Alone on that line, it is a form's value.
IN_PROGRAM = regex.compile(r"(?<== )|(?<=:\r?\n[ \t]{1,40})(?![\w.-]{1,40}+[ \r]{0,4}+(?:\n|$))")
USERNAME = re.compile(
    r"[\"'`@]?([a-z0-9][a-z0-9_.-]{1,38}[a-z0-9_](?:#\d{4}|@[a-z]{3,12}(?!\.?[a-z]))?)(?![a-z0-9_@(\[])"
)
CLAUSE_END = re.compile(r" ?(?:[^\w\s/]|\n|$)| (?:and|und|et|y|e|и) |[^ -~]")


def find_emails(page: Page) -> Iterator[Hit]:
    yield from _written(page)
    yield from _spoken(page)


def _written(page: Page) -> Iterator[Hit]:
    text = page.text
    for at in AT.finditer(text) if "@" in text or BRACKETED_AT.search(text) else ():
        domain = DOMAIN.match(text, at.end())
        mailbox = (domain or IPV4.match(text, at.end())) and MAILBOX.match(text, endpos=at.start())
        if not mailbox or mailbox[0] == "git" or URL_LOGIN.match(text, endpos=at.start()):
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


def _spoken(page: Page) -> Iterator[Hit]:
    text = page.text
    for spoken in SPOKEN_DOMAIN.finditer(text):
        if mailbox := SPOKEN_MAILBOX.match(text, endpos=spoken.start()):
            yield Hit(mailbox.start(), spoken.end(), "private_email")
    for host in PROVIDER.finditer(text) if "@" in text or "mail" in text else ():
        mailbox = MAILBOX.match(text, endpos=host.start())
        if mailbox and is_own_handle(mailbox[0], page.language):
            yield Hit(mailbox.start(), host.end(), "private_email")


def find_handles(page: Page) -> Iterator[Hit]:
    for mention in MENTION.finditer(page.text):
        start, end = mention.span(1)
        if page.in_code(start) or DECORATOR.match(page.text, start) or not is_own_handle(mention[1], page.language):
            continue
        if page.cased[start + 1 : end] == mention[1][1:] or is_given_name(
            _first_hump(page, start)
        ):  # not "@GetMapping"
            yield Hit(start, end, "private_person")
        if is_given_name(mention[1]) and len(full_name := name_words(page, start)) > 1:  # "@Ann Berg"
            surname = full_name[1]
            if could_be_surname(surname[0].lower(), page.language):
                yield Hit(start, surname.end(), "private_person")


def read_handle(page: Page, slot: Slot) -> Iterator[Hit]:
    match = USERNAME.match(page.text, value_start(page, slot))
    if match and is_own_handle(match[1], page.language) and (slot.quoted or _stands_alone(page, slot, match)):
        yield Hit(*match.span(1), "private_person")


def _stands_alone(page: Page, slot: Slot, handle: re.Match[str]) -> bool:
    """Whether what has no quotes is neither code nor a word of the sentence."""
    text, start, word = page.text, handle.start(), handle[1]
    if page.in_code(start) or IN_PROGRAM.match(text, start):
        return False
    if not word.isalpha():
        return not text.startswith(("/", "@"), handle.end()) and word.rpartition(".")[2] not in listed("file_types")
    announced = slot.labelled or slot.asked or text[slot.start : start].strip() or page.lacks_capitals(start)
    about_a_user = text.endswith(("user", "user: "), 0, slot.start) or word.endswith(("ed", "ing", "ble"))
    all_that_is_said = text[start - 1] == "=" or CLAUSE_END.match(text, handle.end())
    return bool(announced and not about_a_user and all_that_is_said)


def is_own_handle(handle: str, language: str) -> bool:
    """Not a stock account such as "admin", and not made of ordinary words alone."""
    parts = re.findall(r"[^\W\d_]+", handle)
    if handle in listed("stock_accounts") or all(part in listed("stock_words") for part in parts):
        return False
    named = any(is_listed_name(part) and could_be_name(part, language) for part in parts)
    return named or bool(re.search(r"\d\d", handle)) or not all(zipf(part, language) for part in parts)


def _first_hump(page: Page, start: int) -> str:
    return re.split(r"(?<=[a-z])[^a-z]", page.cased[start : start + 20])[0].lower()
