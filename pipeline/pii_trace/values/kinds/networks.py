"""Draw IP addresses that lead nowhere."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Network, ip_network

from pii_trace.forms.folding import fold
from pii_trace.forms.respelled.networks import IPAddress, read_addresses
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.shapes import styled_number
from pii_trace.values.kinds.spelling import Patch, patched

Network = IPv4Network | IPv6Network

DOCUMENTATION = [ip_network(block) for block in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")]
BENCHMARKING = ip_network("198.18.0.0/15")  # never routed either, and large enough for any conversation
DOCUMENTATION_V6 = ip_network("2001:db8::/32")
PUBLIC, PUBLIC_V6 = ip_network("0.0.0.0/0"), ip_network("2000::/5")
LOCAL_V4 = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16")
LOCAL = [ip_network(block) for block in (*LOCAL_V4, "fe80::/64", "fd00::/8")]
CROWDED = 2  # attempts


def draw_network(address: IPAddress, forms: Sequence[str], draw: Draw) -> list[str]:
    new = _draw_address(address, draw)
    return [_written(new, form) for form in forms]


def _draw_address(address: IPAddress, draw: Draw) -> IPAddress:
    network = _network_for(address, draw)
    while True:
        new = network[draw.rng.randrange(network.num_addresses)]
        is_routed = network not in (PUBLIC, PUBLIC_V6) or (new.is_global and not new.is_multicast)
        if is_routed and new.packed[-1] not in (0, 255, address.packed[-1]):
            return new


def _network_for(address: IPAddress, draw: Draw) -> Network:
    if local := next((network for network in LOCAL if address in network), None):
        return local
    if not isinstance(address, IPv4Address):
        return PUBLIC_V6 if draw.realistic else DOCUMENTATION_V6
    if draw.realistic:
        return PUBLIC
    return draw.rng.choice(DOCUMENTATION) if draw.attempt < CROWDED else BENCHMARKING


def _written(new: IPAddress, form: str) -> str:
    folded = fold(form, escapes=False)
    match, _ = next(read_addresses(folded.text))
    if isinstance(new, IPv4Address):
        width = 3 if any(len(octet) > 1 and octet[0] == "0" for octet in match.captures("octet")) else 1
        places = [folded.source(*span) for span in match.spans("octet")]
        patches: list[Patch] = [
            (start, end, styled_number(f"{octet:0{width}}", form[start:end]))
            for (start, end), octet in zip(places, new.packed, strict=True)
        ]
        return patched(form, patches)
    text = new.exploded if len(match[0]) == len(new.exploded) else new.compressed
    return patched(form, [(*folded.source(*match.span()), text.upper() if form.isupper() else text)])
