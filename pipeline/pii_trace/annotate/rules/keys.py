"""Keys, tokens, password hashes and wallets, by their well-known shapes."""

import re
from collections.abc import Iterator

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.secrets import is_blank

LONG_WORD = re.compile(r"[\w.:+/=$,-]{20,}+", re.ASCII)  # quicker to search for than what may be in it
KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:sk|pk|rk|gsk|xai|pplx|hf|r8|npm|pypi|glpat|gh[pousr]|github_pat|xox[abeprs]|xapp|shp(?:at|ss|ca)|whsec|dop_v1
        |lin_api|ntn|sq0(?:atp|csp)|GOCSPX|glrt|dckr_pat|sbp|tskey|figd|PMAK|tvly|nvapi|xkeysib)
      [-_](?=[\w-]{0,200}?[A-Z0-9])[\w-]{16,}+
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | (?:ya29|hvs)\.[\w.-]{20,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
    | (?:AC|SK|dapi|key-)[0-9a-f]{32}\b | \d{8,10}:AA[\w-]{30,}+ | \d{6}(?:-\d{6}){7}\b
    | (?=[A-Z-]{0,28}+\d)(?=[\d-]{0,28}+[A-Z])[A-Z\d]{5}(?:-[A-Z\d]{5}){4}(?![\w-])               # a product key
    | (?:\$(?:2[aby]|[156]|apr1|argon2id?)|pbkdf2_sha\d{1,3})\$[\w./$=,+]{20,}[\w./=]   # a password's hash
    | eyJ[\w-]{8,}+ (?:\.[\w-]{8,}+\.[\w-]*+ | (?P<no_jwt>)) )  # passed over whole, or each "eyJ" in it is tried""",
    re.VERBOSE | re.ASCII,
)
WALLET = re.compile(r"0x[0-9a-fA-F]{40}|bc1[02-9ac-hj-np-z]{25,60}|(?P<checked>[13][1-9A-HJ-NP-Za-km-z]{25,34})")
PAYING_CUSTOMER = re.compile(r"cus_(?<!\w.{4})(?=[A-Za-z]{0,23}\d)[A-Za-z\d]{12,24}+\b")  # as Stripe numbers them
PRIVATE_KEY = re.compile(
    r"""PRIVATE\ KEY(?:\ BLOCK)?----- \s*+ (?:[\w-]{1,20}:\ [^\n]{0,120}+\s++){0,3}   # headers, such as "Proc-Type"
    ((?:[A-Za-z0-9+/=]{16,}+\s*+)++[A-Za-z0-9+/=]*+)""",
    re.VERBOSE,
)


def find_keys(page: Page) -> Iterator[Hit]:
    cased = page.cased
    for word in LONG_WORD.finditer(cased):
        for key in KEY.finditer(cased, *word.span()):
            if key["no_jwt"] is None and not is_blank(key[0].lower()):
                yield Hit(*key.span(), "secret")
        if _is_wallet(wallet := word[0].rstrip(".,")):
            yield Hit(word.start(), word.start() + len(wallet), "account_number")
    yield from (Hit(*customer.span(), "account_number") for customer in PAYING_CUSTOMER.finditer(cased))
    for block in PRIVATE_KEY.finditer(cased):
        yield Hit(block.start(1), block.start(1) + len(block[1].rstrip()), "secret")


def _is_wallet(word: str) -> bool:
    if (wallet := WALLET.fullmatch(word)) and wallet["checked"]:
        from stdnum import bitcoin

        return bool(bitcoin.is_valid(word))
    return bool(wallet)
