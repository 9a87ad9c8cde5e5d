"""Read IP addresses: padded, compressed, defanged, or inside a host name."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Address, IPv6Address

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.records import Label, Value

IPAddress = IPv4Address | IPv6Address

ADDRESS = regex.compile(
    r"""(?<![\d.])(?P<octet>\d{1,3})(?P<dot>[._-]|\[\.\]|\ dot\ )(?P<octet>\d{1,3})(?:(?P=dot)(?P<octet>\d{1,3})){2}
        (?!\d|(?P=dot)\d)
      | (?<![a-z\d])[\da-f]{0,4}+(?::[\da-f]{0,4}+){2,7}+(?![a-z\d]|\.\d)""",
    regex.VERBOSE | regex.IGNORECASE | regex.ASCII,
)
BEFORE_ADDRESS = regex.compile(r"(?:ip(?:v[46])?)?\W{0,3}")
AFTER_ADDRESS = regex.compile(r"\]?(?:[:/]\d{1,5})?")


class NetworkIndex:
    """Some marked IP addresses, ready to be looked for in any number of texts."""

    def __init__(self, values: Sequence[Value]) -> None:
        self.values = {only_address(fold_word(value.text), value.label): value for value in values}

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        for match, address in read_addresses(text):
            if value := self.values.get(address):
                yield *match.span(), value


def read_addresses(text: str) -> Iterator[tuple[regex.Match[str], IPAddress]]:
    for match in ADDRESS.finditer(text):
        octets = match.captures("octet")
        try:
            yield match, IPv4Address(bytes(map(int, octets))) if octets else IPv6Address(match[0])
        except ValueError:
            continue


def only_address(text: str, label: Label) -> IPAddress | None:
    """The address, if this folded text is one, perhaps with a port, a prefix length or a word such as "IP"."""
    found = list(read_addresses(text)) if len(text) < 80 and label != "private_phone" else []
    if len(found) != 1:
        return None
    match, address = found[0]
    is_bare = BEFORE_ADDRESS.fullmatch(text, 0, match.start())
    # 12-34-56-78 could be any number.
    is_dotted = match["dot"] not in ("-", "_") or text.startswith("ip") or label == "private_url"
    return address if is_bare and is_dotted and AFTER_ADDRESS.fullmatch(text, match.end()) else None
