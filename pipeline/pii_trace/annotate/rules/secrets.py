"""Keys and tokens by their well-known shapes, and passwords where a cue says that one follows."""

import re
from collections.abc import Iterator

from pii_trace.annotate.rules.lexicon import FUNCTION_WORD, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import listed

LONG_WORD = re.compile(r"[\w.:+/=-]{20,}+", re.ASCII)
KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:sk|pk|rk|gsk|xai|pplx|hf|r8|npm|pypi|glpat|gh[pousr]|github_pat|xox[abeprs]|xapp|shp(?:at|ss|ca)|whsec|dop_v1
        |lin_api|ntn|sq0(?:atp|csp)|GOCSPX)[-_](?=[\w-]{0,200}?[A-Z0-9])[\w-]{16,}+
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
    | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+ | (?:AC|SK|dapi|key-)[0-9a-f]{32}\b | \d{8,10}:AA[\w-]{30,}+ )""",
    re.VERBOSE | re.ASCII,
)
WALLET = re.compile(r"0x[0-9a-fA-F]{40}|bc1[02-9ac-hj-np-z]{25,60}")
PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----\s*+((?:[A-Za-z0-9+/=]{16,}+\s*+)++[A-Za-z0-9+/=]*+)")
URL_PASSWORD = re.compile(r"://[^\s:/@]{0,64}+:([^\s/]{3,128})@[a-z0-9]")
BASIC_LOGIN = re.compile(r" -u [\"']?([\w.-]{2,40}):([^\s\"']{4,128})")
SCHEME = re.compile(r"(?:bearer|basic|token) ")
QUOTED = re.compile(r"[\"'`“«「]([^\n\"'`”»」]{3,200}+)[\"'`”»」]")
UNQUOTED = re.compile(r"(?:(?![\"'`<]|&\w+=)[!-~\u00c0-\u052f]){3,2000}+")
# A line of a .env file, or a part of a connection string.
SETTING = re.compile(
    r"(?<=[A-Z]{3}=)(?![\"'])(?:[a-z]{4}(?: [a-z]{4}){3}|[^\s;&]{6,2000}+)|(?<=\w=)[^;\n\"']{4,60}(?=;\w)"
)
ON_COMMAND_LINE = re.compile(r"(?:sshpass -p ?|mysql\w{0,5}(?: [^\s|]{1,40}){0,8}? -p)[\"']?([^\s\"']{4,64})")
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
    r"""^[$<{%\[(]\W?[a-z_ ]+(?:\W|$)                       # ${secret}, <password>
    | ^[a-z_.]+[(\[] | ^[a-z_]+(?:\.[a-z_]+)+$ | ^\.?/[a-z]+/ | ://  # a call, an attribute, a path
    | ^(.)\1+$ | x{5} | \*{3} | \.\.\. | ^\W+$                    # masked""",
    re.VERBOSE,
)
ABOUT_SECRETS = re.compile(r"\d{1,3}-[a-z-]+|(?:sha|aes|md|argon|base|utf)-?\d+\w*|_.*")  # "8-character", "sha256"
SYMBOL = re.compile(r"[!@#$%^&*+]\w|\w[@#$%^&*+]")


def find_secrets(page: Page) -> Iterator[Hit]:
    cased = page.cased
    for word in LONG_WORD.finditer(cased):
        keys = KEY.finditer(cased, *word.span())
        yield from (Hit(*key.span(), "secret") for key in keys if not is_blank(key[0].lower()))
        if wallet := WALLET.fullmatch(word[0].rstrip(".")):
            yield Hit(word.start(), word.start() + wallet.end(), "account_number")
    for block in PRIVATE_KEY.finditer(cased):
        yield Hit(block.start(1), block.start(1) + len(block[1].rstrip()), "secret")
    for password in ON_COMMAND_LINE.finditer(page.text) if " -p" in page.text else ():
        if not is_blank(password[1]):
            yield Hit(*password.span(1), "secret")
    for login in BASIC_LOGIN.finditer(page.text):
        if not is_blank(login[2]):
            yield from (Hit(*login.span(1), "private_person"), Hit(*login.span(2), "secret"))
    yield from (Hit(*url.span(1), "secret") for url in URL_PASSWORD.finditer(page.text) if not is_blank(url[1]))


def read_secret(page: Page, slot: Slot) -> Iterator[Hit]:
    text = page.text
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    stated = slot.labelled or bool(text[slot.start : start].strip()) or (slot.asked and " " not in text)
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
        end, quoted = start + len(value[0].rstrip(".,;:)]}*?")), False
    else:
        return
    if _is_secret(page, slot, page.cased[start:end], stated, quoted):
        yield Hit(start, end, "secret")


def read_passphrase(page: Page, slot: Slot) -> Iterator[Hit]:
    yield from read_secret(page, slot)
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    stated = slot.labelled or page.text[slot.start : start].strip()
    phrase = SEVERAL_WORDS.match(page.text, start)
    # Unlike a sentence, it has no small words to hold it together.
    if stated and phrase and max(zipf(word, page.language) for word in phrase[1].split()) < FUNCTION_WORD:
        yield Hit(*phrase.span(1), "secret")


def is_blank(value: str) -> bool:
    """Whether a folded value only shows where a secret would go: "<password>", "YOUR_API_KEY", `os.environ[...]`."""
    parts = re.findall(r"[a-z]+|[^a-z_ -]+", value)
    return bool(CODE_OR_BLANK.search(value)) or "your" in parts or all(part in listed("stock_words") for part in parts)


def _is_secret(page: Page, slot: Slot, value: str, stated: bool, quoted: bool) -> bool:
    """`stated` says that "is" or a colon stood before it."""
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
    invented = (
        (value.islower() or value.istitle())
        and value.isalpha()
        and not zipf(small, page.language)
        and not small.endswith(("ed", "ing"))
    )
    return stated and (quoted or (invented and not page.in_code(slot.start)))
