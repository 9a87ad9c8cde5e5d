"""What ties conversations together: one chat, one identifier, or nearly the same words."""

import hmac
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pii_trace.distinctive import distinctive_key
from pii_trace.records import Conversation
from pii_trace.release.sketch import BANDS, cluster, sketch

# Where the loosest level takes in most of a run, as a form letter does, the stricter ones still keep copies together.
SIMILARITIES = (0.95, 0.85, 0.7)
NO_CHAT = 0

Tie = NDArray[np.intp]  # the positions of rows that belong in one split


def links_of(conversation: Conversation, secret: bytes) -> tuple[int, ...]:
    """A source conversation's sketch, then a keyed hash of its chat, then one of each distinctive identifier."""

    def keyed(kind: str, text: str = "") -> int:
        return int.from_bytes(hmac.digest(secret, f"{kind}\0{text}".encode(errors="replace"), "sha256")[:8])

    # System prompts and tool output are boilerplate, which would make unrelated conversations look alike.
    spoken = [turn for turn in conversation.turns if turn.role in ("user", "assistant")] or conversation.turns
    identifiers = {distinctive_key(value) for value in set(conversation.values())}
    return (
        *sketch(" ".join(turn.text for turn in spoken), keyed("sketch")),
        keyed("chat", conversation.group) if conversation.group else NO_CHAT,
        *sorted(keyed("identifier", identifier) for identifier in identifiers if identifier),
    )


def pack(links: Sequence[int]) -> bytes:
    """A fifth of the tuple's memory, which counts when a whole run's links are held at once."""
    return np.array(links, np.uint64).tobytes()


def find_ties(packed: Sequence[bytes]) -> tuple[list[Tie], list[Tie]]:
    """The rows that are pieces of one chat, and those that share an identifier or are near duplicates."""
    rows = np.flatnonzero([len(links) > 8 * BANDS for links in packed])
    head = 8 * (BANDS + 1)
    heads = np.frombuffer(b"".join(packed[row][:head] for row in rows), np.uint64).reshape(-1, BANDS + 1)
    chats = heads[:, BANDS]

    identifiers = np.frombuffer(b"".join(packed[row][head:] for row in rows), np.uint64)
    owners = rows.repeat(np.array([(len(packed[row]) - head) // 8 for row in rows], np.intp))
    alike = list(_sharing(identifiers, owners))
    for clusters in cluster(heads[:, :BANDS], SIMILARITIES):
        alike += _sharing(clusters, rows)
    return list(_sharing(chats[chats != NO_CHAT], rows[chats != NO_CHAT])), alike


def _sharing(values: NDArray[np.integer], rows: NDArray[np.intp]) -> Iterator[Tie]:
    order = values.argsort(kind="stable")
    _, starts, counts = np.unique(values[order], return_index=True, return_counts=True)
    ordered = rows[order]
    for start, count in zip(starts[counts > 1], counts[counts > 1], strict=True):
        yield ordered[start : start + count]
