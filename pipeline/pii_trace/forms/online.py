"""The parts and spellings of email addresses and URLs."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import frequency, listed, table
from pii_trace.forms.respelled.networks import only_address
from pii_trace.forms.scene import REACH, Scene
from pii_trace.records import Value

ATS = (" at ", " @ ", "[at]", " [at] ", "(at)", " (at) ")
DOTS = (".", " dot ", " . ", "[dot]", " [dot] ", "(dot)", " (dot) ", "[.]")
AT = regex.compile(r" ?[@＠] ?| ?[\[(]at[\])] ?| at ", regex.IGNORECASE)
LOST_AT = regex.compile(r" ?(?=(?:gmail|hotmail|yahoo|outlook)[. ]?com\Z)", regex.IGNORECASE)  # as in a transcript
DOT = regex.compile(r" ?[\[(](?:dot|\.)[\])] ?| dot | ?[.．] ?|[, ](?=(?:com|org|net|edu)\Z)", regex.IGNORECASE)
EMAIL = regex.compile(r"[^\s@/:,;<>\"]++@[\w-]++(?:\.[\w-]++)++")
URL = regex.compile(
    r"(?P<scheme>[a-z][a-z0-9+]{1,15}://)?(?P<user>[^\s/@]++@)?(?P<www>www\.)?"
    r"(?P<host>[\w-]++(?:\.[\w-]++)*+|\[[0-9a-f:.]++\])(?P<port>:\d{1,5})?(?P<rest>[/?#].*)?",
    regex.IGNORECASE | regex.DOTALL,
)
LOCAL_BEFORE = regex.compile(r"(?r)(?:[a-z0-9][a-z0-9._+-]*)?\Z")
EMAIL_AFTER = regex.compile(r"[a-z0-9._+-]*+(?:@[a-z0-9-]++)?(?:\.[a-z0-9-]++)*+")
URL_BEFORE = regex.compile(
    r"(?r)(?:https?://|www\.|(?<![a-z0-9./-])(?:[a-z0-9-]+\.)+(?:com|org|net|io|me)/)[^\s\"'<>()\[\]?#|,`]*\Z"
)
URL_AFTER = regex.compile(r"(?:[.,;:!?]*+[a-z0-9/_~%&=+#@-])*+")
HANDLE_AFTER = regex.compile(r"(?:[._][a-z]{1,2}|[_-])?\d++(?![a-z]|[.:/-]\d)")
FILE_NAME = regex.compile(r".*\.(?:php|html?|aspx?|jsp)")
PASSWORD = regex.compile(r"[^:]*+:((?=.*\d).{6,})@")  # without a digit, it is likelier "postgres" or a placeholder
# A piece of a path or a query that is too long and too random to be anything but one thing's own.
URL_ID = regex.compile(
    r"(?<=(?P<secret>(?:token|key|pwd|password|secret|sig)=)|[/=])"
    r"(?:\d{9,}+|(?=[\w-]*?(?:[a-z]\d++[a-z]|\d[a-z]++\d|[a-z]{3}\d{6}))[\w-]{12,200}+)(?=[/?&#]|\Z)",
    regex.IGNORECASE,
)


class Email(NamedTuple):
    local: str
    at: str
    domain: str


@cache
def online(kind: str) -> list[str]:
    """One of the lists of data/online.toml."""
    return str(table("online")[kind]).split()


def parse_email(text: str) -> Email | None:
    """An address, also one spelled out as "ann at post dot test"."""
    ats = list(AT.finditer(text)) or list(LOST_AT.finditer(text))
    at = next((match for match in reversed(ats) if "at" not in match[0].lower()), ats[-1] if ats else None)
    if at is None or not text[: at.start()].strip() or not any(map(str.isalnum, text[at.end() :])):
        return None
    return Email(text[: at.start()], at[0], text[at.end() :])


def parse_url(text: str) -> regex.Match[str] | None:
    match = URL.fullmatch(text)
    if not match or match["scheme"]:
        return match
    return match if not match["user"] and "." in match["host"] and match["host"].rpartition(".")[2].isalpha() else None


@lru_cache(maxsize=20_000)
def online_key(text: str) -> str:
    """What all the spellings of one address have in common."""
    text = fold_word(text)
    if url := parse_url(text):
        return f"{url['host']}{url['port'] or ''}{url['rest'] or ''}".rstrip("/")
    email = parse_email(text.removeprefix("mailto:"))
    return f"{DOT.sub('.', email.local)}@{DOT.sub('.', email.domain)}" if email else text


def domain_of(address: str) -> str:
    return re.split("[/?#:]", online_key(address))[0].rpartition("@")[2]


def profile_handle(url: str) -> str:
    """The user name in the address of a profile on a public site, or ""."""
    host, *segments = re.split("[/?#]", online_key(url))
    handle = next((segment for segment in segments[:2] if segment not in listed("en", "generic")), "").lstrip("@")
    return handle if host in online("platforms") and len(handle) > 4 and not FILE_NAME.fullmatch(handle) else ""


def values_in_url(text: str) -> Iterator[Value]:
    """What a URL holds that is as private outside it: a password, a public IP address, tokens and long ids."""
    if not (url := parse_url(text)):
        return
    if password := PASSWORD.fullmatch(url["user"] or ""):
        yield Value(password[1], "secret")
    if (address := only_address(fold_word(url["host"]), "private_url")) and address.is_global:
        yield Value(url["host"].strip("[]"), "private_url")
    for piece in URL_ID.finditer(url["rest"] or ""):
        if piece["secret"]:
            yield Value(piece[0], "secret")
        elif not _is_made_of_words(piece[0]):
            yield Value(piece[0], "account_number")


def _is_made_of_words(piece: str) -> bool:
    """Whether it is like "html5lib-python" or "oauth2callback", whose digits make no id of it."""
    runs = re.findall("[a-z]{4,}", piece.lower())
    in_words = sum(len(run) for run in runs if frequency(run, "en") or run in listed("en", "generic"))
    return in_words * 3 > len(piece) and not re.search(r"\d{4}", piece)


def spelled_out(address: str, ats: list[str]) -> Iterator[str]:
    """An address with each of these words for "@", and every word for its dots."""
    local, _, domain = address.rpartition("@")
    for at in ats:
        for dot in DOTS:
            yield from {f"{name}{at}{domain.replace('.', dot)}" for name in (local, local.replace(".", dot))}


def email_around(scene: Scene, start: int, end: int) -> tuple[int, int] | None:
    """The email address that a stretch is part of."""
    if scene.text.find("@", max(0, start - 64), end + 64) < 0:
        return None
    head = LOCAL_BEFORE.match(scene.text, max(0, start - 64), start)
    first = head.start() if head else start
    if scene.text[first - 1 : first] == "@" and (head := LOCAL_BEFORE.match(scene.text, max(0, first - 65), first - 1)):
        first = head.start()
    tail = EMAIL_AFTER.match(scene.text, first, end + REACH)
    last = first + len(tail[0].rstrip(".-")) if tail else end
    is_email = last >= end and EMAIL.fullmatch(scene.text, first, last) and scene.text[last - 1].isalpha()
    return (first, last) if is_email else None


def emails_in(scene: Scene) -> Iterator[tuple[int, int]]:
    ats = (at.span() for at in re.finditer("@", scene.text))
    return filter(None, (email_around(scene, *at) for at in ats))


def url_around(scene: Scene, start: int, end: int) -> tuple[int, int] | None:
    """The URL whose host or path a stretch is part of. A name in a query does not make the page anyone's own."""
    token = max(start - REACH, scene.text.rfind(" ", max(0, start - REACH), start) + 1, 0)
    if "/" not in scene.text[token:start] and "www." not in scene.text[token:start]:
        return None
    head = URL_BEFORE.match(scene.text, token, start)
    return (head.start(), url_end(scene, end)) if head else None


def url_end(scene: Scene, end: int) -> int:
    tail = URL_AFTER.match(scene.text, end, end + 10 * REACH)
    return tail.end() if tail else end


def handle_around(scene: Scene, start: int, end: int) -> tuple[int, int]:
    """A name widened over the number that makes it a user name, as in "anna_berg_1234"."""
    tail = HANDLE_AFTER.match(scene.text, end, end + 20)
    name = scene.text[start:end]
    return (start, tail.end()) if tail and " " not in name and name.isascii() else (start, end)
