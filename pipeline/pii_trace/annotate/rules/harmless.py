"""Values that belong to nobody: the examples of manuals, reserved ranges, public sites and famous people."""

import ipaddress
import re
from functools import cache

from pii_trace.annotate.rules.links import is_personal_url
from pii_trace.annotate.rules.secrets import is_blank
from pii_trace.annotate.rules.vocabulary import listed
from pii_trace.forms import fold
from pii_trace.records import Label

FICTION_PHONE = re.compile(
    r"1?(?:\d{3})?55501\d\d|1?555(?:555|123)\d{4}|(?:44|0)(?:7700900|2079460)\d{3}|1?8(?:00|33|44|55|66|77|88)\d{7}"
    r"|\d{1,5}(?:0{8}|9{8})"
)
STOCK_ADDRESS = re.compile(
    r"1234? (?:main|any|example|fake|sample|elm) (?:st|street)\b|.*\banytown\b|1600 pennsylvania|10 downing|221b baker",
    re.DOTALL,
)
NO_REPLY = re.compile(r"(?:no|do[._-]?not)[._-]?reply|mailer-daemon")
IP_ADDRESS = re.compile(r"[\d.]+|[\da-f]*:[\da-f:]*")
RESERVED_HOST = re.compile(r"(?:^|\.)(?:example(?:\.[a-z]{2,3})?|test|invalid|localhost)$")


def is_harmless(text: str, label: Label) -> bool:
    """Whether this is a known public or example value. "ann.berg@example.com" is not: it names someone."""
    value = fold(text).text.strip()
    digits = re.sub(r"\D", "", value)
    match label:
        case "private_email":
            mailbox, _, host = value.rpartition("@")
            if len(digits) >= 7 and not is_made_up(digits):  # a phone or a customer's number as the mailbox
                return False
            if NO_REPLY.fullmatch(mailbox):
                return True
            stock = mailbox in listed("stock_accounts") or _is_stock_name(mailbox)
            return stock and (bool(RESERVED_HOST.search(host)) or host.partition(".")[0] in listed("stock_hosts"))
        case "private_url":
            return _is_nobodys_ip(value) if IP_ADDRESS.fullmatch(value) else not is_personal_url(value)
        case "private_phone":
            return bool(FICTION_PHONE.fullmatch(digits)) or is_made_up(digits)
        case "account_number" | "other_pii":
            mostly_digits = len(digits) * 2 > len(value)
            return re.sub(r"\W", "", value) in listed("stock_numbers") or (mostly_digits and is_made_up(digits))
        case "secret":
            return is_blank(value) or value in listed("stock_secrets") or value.endswith(("example", "examplekey"))
        case "private_person":
            return _is_stock_name(value) or _is_famous(value)
        case "private_address":
            return bool(STOCK_ADDRESS.match(value))
        case "private_date":
            return bool(re.search(r"\b1[0-8]\d\d\b", value))
    return False


def is_sample(value: str, label: Label) -> bool:
    """Whether a folded value is of the sort that an assistant makes up for its code."""
    if label == "private_email":
        return bool(RESERVED_HOST.search(value.rpartition("@")[2]))
    return label in ("private_person", "private_date") or (label == "secret" and len(value) < 16)


def is_public_site(url: str) -> bool:
    """Whether a folded URL is on a reserved, a well-known or a government's site, and shows no sign of a person."""
    host = re.split(r"[/?:]", url.rpartition("://")[2].rpartition("@")[2])[0]
    names = host.split(".")
    known = any(".".join(names[cut:]) in listed("public_sites") for cut in range(len(names)))
    stock = RESERVED_HOST.search(host) or names[-1] in ("gov", "edu", *listed("file_types"))
    technical = names[0] in ("api", "docs", "developer", "cdn") or len(names) == 1
    return bool(known or stock or technical or host in ("127.0.0.1", "0.0.0.0")) and not is_personal_url(url)


def _is_famous(name: str) -> bool:
    """Cyrillic and Greek names may be inflected."""
    return name in listed("famous") or ("\u0370" <= name < "\u0530" and bool(_inflected_famous().fullmatch(name)))


@cache
def _inflected_famous() -> re.Pattern[str]:
    names = (name.split() for name in listed("famous") if "\u0370" <= name < "\u0530")
    return re.compile("|".join(" ".join(rf"{word.rstrip('аяиоσ')}\w{{0,2}}" for word in name) for name in names))


def _is_stock_name(value: str) -> bool:
    parts = re.findall(r"[^\W\d_]+", value)
    return " ".join(parts) in listed("stock_names") or all(part in listed("stock_words") for part in parts)


def is_made_up(number: str) -> bool:
    """Counting, or one digit over and over."""
    digits = re.sub(r"\D", "", number)
    counts = digits in "01234567890123456789" or digits in "9876543210"
    return len(digits) >= 5 and (counts or len(set(digits[1:])) == 1)


def _is_nobodys_ip(value: str) -> bool:
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return True
    return not address.is_global or address.is_multicast or value in listed("public_resolvers")
