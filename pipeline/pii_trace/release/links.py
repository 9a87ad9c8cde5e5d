"""What ties conversations together: one chat, one identifier, or nearly the same words."""

import hmac
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pii_trace.distinctive import distinctive_key
from pii_trace.language import spoken
from pii_trace.records import Conversation, Turn
from pii_trace.release.sketch import BANDS, cluster, sketch
from pii_trace.template import fill, make_template

# Where the loosest level takes in most of a run, as a form letter does, the stricter ones still keep copies together.
SIMILARITIES = (0.95, 0.85, 0.7)
NO_CHAT = 0

Tie = NDArray[np.intp]  # the positions of rows that belong in one split


class Ties(NamedTuple):
    chats: list[Tie]
    alike: list[Tie]  # by an identifier, or as near duplicates
    templates: list[Tie]  # the same words around other identifiers, which the release could not tell apart


def links_of(conversation: Conversation, secret: bytes) -> tuple[int, ...]:
    """A linked conversation's sketch, then keyed hashes of its chat, its template and each distinctive identifier."""

    def keyed(kind: str, text: str = "") -> int:
        return int.from_bytes(hmac.digest(secret, f"{kind}\0{text}".encode(errors="replace"), "sha256")[:8])

    template, _ = fill(make_template(conversation), lambda slot: slot.label)
    identifiers = {distinctive_key(value) for value in set(conversation.values())}
    return (
        *sketch(_spoken(conversation.turns), keyed("sketch")),
        keyed("chat", conversation.group) if conversation.group else NO_CHAT,
        keyed("template", _spoken(template)),
        *sorted(keyed("identifier", identifier) for identifier in identifiers if identifier),
    )


def pack(links: Sequence[int]) -> bytes:
    """A fifth of the tuple's memory, which counts when a whole run's links are held at once."""
    return np.array(links, np.uint64).tobytes()


def find_ties(packed: Sequence[bytes]) -> Ties:
    head = 8 * (BANDS + 2)
    rows = np.flatnonzero([len(links) >= head for links in packed])
    whole = [links for links in packed if len(links) >= head]
    heads = np.frombuffer(b"".join(links[:head] for links in whole), np.uint64).reshape(-1, BANDS + 2)
    sketches, chats, templates = heads[:, :BANDS], heads[:, BANDS], heads[:, BANDS + 1]

    identifiers = np.frombuffer(b"".join(links[head:] for links in whole), np.uint64)
    owners = rows.repeat(np.array([(len(links) - head) // 8 for links in whole], np.intp))
    alike = _sharing(identifiers, owners)
    for clusters in cluster(sketches, SIMILARITIES):
        alike += _sharing(clusters, rows)
    return Ties(_sharing(chats[chats != NO_CHAT], rows[chats != NO_CHAT]), alike, _sharing(templates, rows))


def _spoken(turns: Sequence[Turn]) -> str:
    return " ".join(turn.text for turn in spoken(turns))


def _sharing(values: NDArray[np.integer], rows: NDArray[np.intp]) -> list[Tie]:
    order = values.argsort(kind="stable")
    _, starts, counts = np.unique(values[order], return_index=True, return_counts=True)
    ordered, shared = rows[order], counts > 1
    return [ordered[start : start + count] for start, count in zip(starts[shared], counts[shared], strict=True)]
