"""Passwords, pass phrases and tokens, where a cue says that one follows."""

import re
from collections.abc import Iterator

from pii_trace.annotate.rules.lexicon import EVERYDAY, FUNCTION_WORD, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import value_start
from pii_trace.annotate.rules.vocabulary import listed, words

SCHEME = re.compile(r"(?:bearer|basic|token) ")
QUOTED = re.compile(r"[\"'`“«「]([^\n\"'`”»」]{3,200}+)[\"'`”»」]")
UNQUOTED = re.compile(r"(?:(?![\"'`<]|&\w{1,40}+=)[!-~\u00c0-\u052f]){3,2000}+")
# A line of a .env file, or a part of a connection string.
SETTING = re.compile(
    r"(?<=[A-Z]{3}=)(?![\"'])(?:[a-z]{4}(?: [a-z]{4}){3}|[^\s;&]{6,2000}+)|(?<=\w=)[^;\n\"']{4,60}(?=;\w)"
)
# "... is, by the way, kiwi2019"
LATER = re.compile(
    r"(?:[^\W\d]{1,14}+ (?:/ )?){0,4}?([^\W\d]{4,20}+\d{2,6}+[!?]?|\d\d(?:-\d\d){2,3}|\d{4,8}[*#])(?![\w@/-])"
)
SEVERAL_WORDS = re.compile(r"[\"'`]?([a-z]{3,12}+(?: (?!and\b|but\b)[a-z]{3,12}+){2,23})")
# "the password for my router is ..."
ASIDE = re.compile(
    r" (?:for|to|of|on|fur|pour|de|do|da|para|per|voor|от|для|к) [^\n:]{2,60}?(?: (?:is|ist|est|es|e) |: ?)"
)
CODE_OR_BLANK = re.compile(
    r"""^[$<{%\[(]\W?[a-z_ ]+(?:\W|$)                    # ${secret}, <password>
    | ^[a-z_.]+[(\[] | ^[a-z_]\w*\.[\w.]+\(              # a call
    | ^[a-z_]+(?:\.[a-z_]+)+$ | ^\.?/[a-z]+/ | ://       # an attribute, a path
    | ^(.)\1+$ | x{5} | \*{3} | \.\.\. | ^\W+$           # masked""",
    re.VERBOSE,
)
ABOUT_SECRETS = re.compile(  # "8-character", "sha256", "802.11ac", "pass: 98%"
    r"\d{1,3}-[a-z-]+|(?:sha|aes|md|argon|base|utf)-?\d+\w*|_.*|wpa\d(?:-[a-z]+)?|802\.11\w*|[\d.]+ghz|[\d.]{1,5}%"
)
ENCODED = re.compile(r"(?![0-9a-f]{8}-[0-9a-f]{4}-)[A-Za-z0-9+/_-]{12,2000}+={0,2}(?!\.\w)")  # but no UUID or file
RUN = re.compile(r"\d+|[a-z]+|[A-Z]+")
SAYS_PASSWORD = re.compile(r"(?:[Mm]y (?:\w+ )?password is|Password:) (\w+)(?=[.,!\r\n]|$| and )")
JOINED_WORDS = re.compile(r"[a-z]{3,}(?:-[a-z]{3,}){2,}")  # "wet-slate-roof"
COMMA = re.compile("[,;]")
SYMBOL = re.compile(r"[!@#$%^&*+]\w|\w[@#$%^&*+]")


def read_secret(page: Page, slot: Slot) -> Iterator[Hit]:
    text = page.text
    if not slot.labelled and not slot.asked and text.startswith(("@", "/", "}"), slot.start):
        return  # the cue holds a secret's place, as in "user:password@host"
    start = value_start(page, slot)
    stated = _is_stated(page, slot, start) or (slot.asked and " " not in text)
    if not stated and (aside := ASIDE.match(text, slot.start, slot.end)):
        start, stated = aside.end(), True
    if slot.labelled and (setting := SETTING.match(page.cased, start)) and not is_blank(setting[0].lower()):
        yield Hit(*setting.span(), "secret")
    later = LATER.match(text, start, slot.end) if slot.kind == "password" and not slot.labelled else None
    if later and not ABOUT_SECRETS.fullmatch(later[1]):
        yield Hit(*later.span(1), "secret")
    if scheme := SCHEME.match(text, start):
        start = scheme.end()
    if slot.quoted:
        end, quoted = max(start, slot.end), True
    elif value := QUOTED.match(text, start):
        (start, end), quoted = value.span(1), True
    elif value := UNQUOTED.match(text, start):
        end, quoted = start + len(text[start : _end_of_clause(page, *value.span())].rstrip(".,;:)]}*?")), False
    else:
        return
    if _is_secret(page, slot, page.cased[start:end], stated, quoted):
        yield Hit(start, end, "secret")


def read_key(page: Page, slot: Slot) -> Iterator[Hit]:
    """Most fields called "key" hold a name or a path. A secret one keeps changing between letters and digits."""
    if key := ENCODED.match(page.cased, slot.start):
        runs = RUN.findall(key[0])
        if sum(map(str.isdigit, runs)) >= 3 and len(key[0]) < 3.5 * len(runs):
            yield Hit(*key.span(), "secret")


def read_passphrase(page: Page, slot: Slot) -> Iterator[Hit]:
    yield from read_secret(page, slot)
    start = value_start(page, slot)
    phrase = SEVERAL_WORDS.match(page.text, start) if _is_stated(page, slot, start) else None
    # Unlike a sentence, it has no small words to hold it together.
    if phrase and max(zipf(word, page.language) for word in phrase[1].split()) < FUNCTION_WORD:
        yield Hit(*phrase.span(1), "secret")


def is_blank(value: str) -> bool:
    """Whether a folded value only shows where a secret would go: "<password>", "YOUR_API_KEY", `os.environ[...]`."""
    parts = re.findall(r"[a-z]+|[^a-z_ -]+", value)
    return bool(CODE_OR_BLANK.search(value)) or "your" in parts or all(part in listed("stock_words") for part in parts)


def _end_of_clause(page: Page, start: int, end: int) -> int:
    """A full-width comma needs no space after it, and folding has made it look like a part of the value."""
    commas = (mark.start() for mark in COMMA.finditer(page.text, start, end))
    return next((at for at in commas if page.turn.text[page.folded.source(at, at + 1)[0]] in "，；"), end)


def _is_stated(page: Page, slot: Slot, start: int) -> bool:
    """Whether "is" or a colon stands between the cue and the value."""
    return slot.labelled or bool(page.text[slot.start : start].strip())


def _is_secret(page: Page, slot: Slot, value: str, stated: bool, quoted: bool) -> bool:
    small, has_digit = value.lower(), any(map(str.isdigit, value))
    if len(value) < (12 if slot.kind == "token" else 4) or is_blank(small) or ABOUT_SECRETS.fullmatch(small):
        return False
    if " " in value:  # in a field, that is a label or a message
        return slot.kind != "token" and stated and (has_digit or not slot.labelled) and len(value.split()) <= 6
    if slot.kind == "token":
        jumbled = len(re.findall(r"[a-z][A-Z]|[A-Z]{2}[a-z]", value)) * 5 > len(value)
        return jumbled or (has_digit and len(re.findall(r"\d+|[A-Za-z]+", value)) > 2)
    if has_digit or SYMBOL.search(value):
        return stated or slot.asked or len(value) >= 6
    chosen = value.isalpha() and not page.in_code(slot.start) and _is_chosen_word(page, slot, value)
    return stated and (quoted or chosen or bool(JOINED_WORDS.fullmatch(small)))


def _is_chosen_word(page: Page, slot: Slot, word: str) -> bool:
    """As in "my password is sunshine", but not "my password is wrong" or `password: hashedPassword`."""
    small = word.lower()
    if not (word.islower() or word.istitle()):
        return not slot.labelled and not word.isupper() and page.turn.role == "user"
    if small.endswith(("ed", "ing")):
        return False
    if not (frequency := zipf(small, page.language)):
        return True
    telling = frequency < EVERYDAY and small not in words("password_state", "en") and not small.endswith(("ble", "ly"))
    said = SAYS_PASSWORD.search(page.cased, max(0, slot.start - 30), slot.start + 50)
    return telling and page.turn.role == "user" and said is not None and said[1] == word
