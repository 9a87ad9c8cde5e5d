"""IP and MAC addresses."""

import ipaddress
import re
from collections.abc import Iterator

import regex

from pii_trace.annotate.rules.page import Hit, Page

IPV4 = re.compile(r"[0-9](?<![a-z0-9.].)\d{0,2}+(?:\.\d{1,3}+){3}(?![a-z0-9]|\.\d)")
IPV6 = re.compile(r"(?<![a-z0-9:])(?:[0-9a-f]{0,4}+:){2,7}+[0-9a-f]{1,4}+(?![a-z0-9]|:[0-9a-f])")
MAC = re.compile(r"(?<![a-z0-9:-])[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}(?![a-z0-9]|\1[0-9a-f])")
HEX_GROUPS = re.compile(r"[:-](?:[0-9a-f]{1,4}[:-][0-9a-f]{1,4}[:-]|:[0-9a-f])")  # quicker to search for than either
VERSION = regex.compile(
    r"""(?r)(?: (?:(?<!con)version|firmware|build)["']?[ :=]{1,2}["']? | kernel[ ]  # "kernel: " opens a log's line
    | (?:chrome|edg|opr)/ | \w(?<!ip|addr|address|src|dst|host)== )                # a package, not a packet filter""",
    regex.VERBOSE,
)
SHORTEST_IP = 9  # characters; "4.2.1.3" numbers a section, and "a::b" is code


def find_devices(page: Page) -> Iterator[Hit]:
    text = page.text
    addresses = [match for match in IPV4.finditer(text) if not VERSION.match(text, endpos=match.start())]
    if HEX_GROUPS.search(text):
        addresses += IPV6.finditer(text)
        yield from (Hit(*mac.span(), "other_pii") for mac in MAC.finditer(text) if _is_device(mac[0]))
    yield from (Hit(*address.span(), "private_url") for address in addresses if _is_host(address[0]))


def _is_device(mac: str) -> bool:
    """Not a row of small numbers, and not the empty or the broadcast address."""
    return not mac.replace("-", "").isdigit() and len(set(mac)) > 2


def _is_host(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return len(text) >= SHORTEST_IP and not address.is_loopback and not text.startswith(("255.", "0.", "ffff:"))
