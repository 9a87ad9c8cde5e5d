"""User names and passwords where a URL, a command, a call, a log line or a path has a fixed place for them."""

import re
from collections.abc import Iterator

from pii_trace.annotate.rules.mailboxes import is_own_handle
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.secrets import is_blank
from pii_trace.annotate.rules.vocabulary import listed

USER = r"(?P<user>[a-z][\w.-]{0,38}\w)"
PASSWORD = r"[\"']?(?P<password>[^\s\"']{4,128})"
# In a sentence, only a digit tells a password from a word.
SPOKEN_PASSWORD = r"(?=\S{0,40}\d)(?P<password>\S{5,63}[^\s.,;)])"
QUOTED_PAIR = r"([\"'])(?P<user>[^\s\"']{2,80})\1, ?\1(?P<password>[^\n\"']{4,128})\1"
ARGUMENTS = r"(?: [^\s|]{1,40}){0,8}?"
# Each pattern is tried only on a text that holds its clue, which is quicker to search for.
PLACES = [
    (clue, re.compile(pattern))
    for clue, pattern in (
        ("@", r"://[^\s:/@]{0,64}+:(?P<password>[^\s/]{3,128})@[a-z0-9]"),
        ("@", r"://(?P<password>[\w-]{20,200}+)@[a-z0-9]"),
        (" -u ", rf" -u [\"']?(?!\d+:\d+\s)(?P<user>[\w.@-]{{2,80}}+):{PASSWORD}"),
        (" -p", rf"(?:sshpass -p ?|mysql\w{{0,5}}{ARGUMENTS} -p|login{ARGUMENTS} -p ){PASSWORD}"),
        (" -p", rf"(?:mysql\w{{0,5}}|login){ARGUMENTS} -u ?{USER} -p"),
        ("--user", rf"--user(?:name)?[ =]{USER}(?= --pass)"),
        ("redis-cli", rf"redis-cli{ARGUMENTS} -a {PASSWORD}"),
        ("identified ", r"identified (?:with \w{1,30} )?by (?=')" + PASSWORD),
        ("(", rf"(?:login|auth|credentials?) ?=? ?\({QUOTED_PAIR}"),
        ("_", rf"_(?:password|pass|secret)[\"'], ?(?=[\"']){PASSWORD}[\"']\)"),
        ("user", rf"user(?:name)?(?: is)?:? {USER}(?: / |,? pass(?:word)?:? ){SPOKEN_PASSWORD}"),
        ("login", rf"login(?: is)?:? {USER}(?: / |,? pass(?:word)?:? ){SPOKEN_PASSWORD}"),
        ("password from", rf"password from \S{{4,64}} to {SPOKEN_PASSWORD}"),
        (" port ", rf" (?:for|user) {USER} from [\da-f.:]{{7,45}} port "),  # sshd
        ("(uid=", rf"(?<![\w.-]){USER}\(uid="),
        ('] "', rf" - {USER} \[\d\d/"),  # a web server's access log
        ("~", rf"(?<![\w.-]){USER}@[\w.-]{{1,60}}+[: ]~"),  # a shell's prompt
        ("u/", rf"(?<![\w/.-])/?u/{USER}(?![\w(])"),
    )
]
UNSTATED = re.compile(r"(?:user|login) (?!is\b|-)")
HOME = re.compile(r"(?:[/\\](?:Users|home)|:\\{1,2}(?i:users))[/\\]{1,2}([^\W\d][\w.-]{0,30}\w)")


def find_logins(page: Page) -> Iterator[Hit]:
    text = page.text
    for match in (match for clue, pattern in PLACES if clue in text for match in pattern.finditer(text)):
        user, password = map(match.groupdict().get, ("user", "password"))
        is_own = bool(user and is_own_handle(user, page.language))
        if password and (is_blank(password) or (password == user and not is_own)):  # "-u node:node"
            continue
        if UNSTATED.match(match[0]) and not is_own and user not in listed("stock_accounts"):  # "a user may pass int32"
            continue
        if user and is_own and "@" not in user:
            yield Hit(*match.span("user"), "private_person")
        if password:
            yield Hit(*match.span("password"), "secret")


def home_folders(source: str) -> Iterator[tuple[int, int]]:
    r"""On the source text, as folding reads the "\n" of "C:\Users\nina" as a line break."""
    if "Users" in source or "home/" in source or ":\\" in source:
        yield from (match.span(1) for match in HOME.finditer(source) if is_own_handle(match[1].lower(), "en"))
