"""Keys and tokens by their well-known shapes, and passwords where a cue says that one follows."""

import re
from collections.abc import Iterator

from pii_trace.annotate.rules.lexicon import zipf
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
VALUE = re.compile(
    r"(?:[Bb]earer |Basic |[Tt]oken )?(?:([\"'`“«「])([^\n\"'`”»」]{3,200}+)[\"'`”»」]|([!-~\u00c0-\u052f]{3,2000}+))"
)
# "the password for my router is ..."
ASIDE = re.compile(
    r" (?:for|to|of|on|fur|pour|de|do|da|para|per|voor|от|для|к) [^\n:]{2,60}?(?: (?:is|ist|est|es|e) |: ?)"
)
SEVERAL_WORDS = re.compile(r"[\"'`]?([a-z]{3,12}+(?: (?!and\b|but\b)[a-z]{3,12}+){2,23})")
CODE_OR_BLANK = re.compile(
    r"^[$<{%\[(]\W?[a-z_ ]+(?:\W|$)|^[a-z_.]+[(\[]|^[a-z_]+(?:\.[a-z_]+)+$|^(.)\1+$|x{5}|\*{3}|\.\.\.|://|^\.?/|^\W+$"
)


def find_secrets(page: Page) -> Iterator[Hit]:
    cased = page.cased
    for word in LONG_WORD.finditer(cased):
        keys = KEY.finditer(cased, *word.span())
        yield from (Hit(*key.span(), "secret") for key in keys if not is_blank(key[0].lower()))
        if wallet := WALLET.fullmatch(word[0].rstrip(".")):
            yield Hit(word.start(), word.start() + wallet.end(), "account_number")
    for block in PRIVATE_KEY.finditer(cased):
        yield Hit(block.start(1), block.start(1) + len(block[1].rstrip()), "secret")
    yield from (Hit(*url.span(1), "secret") for url in URL_PASSWORD.finditer(page.text) if not is_blank(url[1]))


def read_secret(page: Page, slot: Slot) -> Iterator[Hit]:
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    if slot.quoted and " " not in page.text[start : slot.end].removeprefix("bearer "):
        start += 7 * page.text.startswith("bearer ", start)
        end, quoted = slot.end, True
    elif match := VALUE.match(page.cased, start):
        quoted = bool(match[1])
        start, end = match.span(2 if quoted else 3)
        if not quoted:
            end = start + len(re.split(r"[\"'`<]|&\w+=", match[3])[0].rstrip(".,;:)]}*?"))
    else:
        return
    stated = slot.labelled or bool(page.text[slot.start : start].strip())
    if not stated and not slot.asked and (aside := ASIDE.match(page.text, slot.start, slot.end)):
        yield from read_secret(page, slot._replace(start=aside.end(), asked=True))
    if _is_secret(page, slot, page.cased[start:end], stated, quoted or slot.quoted):
        yield Hit(start, end, "secret")


def read_passphrase(page: Page, slot: Slot) -> Iterator[Hit]:
    yield from read_secret(page, slot)
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    stated = slot.labelled or page.text[slot.start : start].strip()
    phrase = SEVERAL_WORDS.match(page.text, start)
    # Unlike a sentence, it has no small words to hold it together.
    if stated and phrase and max(zipf(word, page.language) for word in phrase[1].split()) < 5.9:
        yield Hit(*phrase.span(1), "secret")


def is_blank(value: str) -> bool:
    """Whether a folded value only shows where a secret would go: "<password>", "YOUR_API_KEY", `os.environ[...]`."""
    parts = re.findall(r"[a-z]+|[^a-z_ -]+", value)
    return bool(CODE_OR_BLANK.search(value)) or "your" in parts or all(part in listed("stock_words") for part in parts)


def _is_secret(page: Page, slot: Slot, value: str, stated: bool, quoted: bool) -> bool:
    small = value.lower()
    if len(value) < (12 if slot.kind == "token" else 4) or is_blank(small) or value[0] == "_":
        return False
    has_digit = any(map(str.isdigit, value))
    if slot.kind == "token":
        jumbled = len(re.findall(r"[a-z][A-Z]|[A-Z]{2}[a-z]", value)) * 5 > len(value)
        return " " not in value and (jumbled or (has_digit and len(re.findall(r"\d+|[A-Za-z]+", value)) > 2))
    if re.fullmatch(r"\d{1,3}-[\w-]+|(?:sha|aes|md|argon|base|utf)-?\d+\w*", small):
        return False
    if has_digit or re.search(r"[!@#$%^&*+]\w|\w[@#$%^&*+]", value):
        return stated or slot.asked or len(value) >= 6
    if quoted:
        return stated and (" " not in value or not slot.labelled)
    return (
        stated
        and value.isalpha()
        and not page.in_code(slot.start)
        and not zipf(small, page.language)
        and not small.endswith(("ed", "ing"))
    )
