"""The replacements that a conversation's entities share, such as a surname or a domain."""

from collections.abc import Callable, Hashable, Iterable
from typing import Literal

# A code is an id, a secret or an IP address that is an entity of its own, and may recur inside a URL.
Kind = Literal["name", "initial", "piece", "domain", "code"]
Key = tuple[Kind, Hashable]


class Memory:
    """Notes what is read and what changes, so that only the entities which a redraw touches are written again."""

    def __init__(self) -> None:
        self._drawn: dict[Key, str] = {}
        self.read: set[Key] = set()
        self.changed: set[Key] = set()

    def get(self, key: Key) -> str | None:
        self.read.add(key)
        return self._drawn.get(key)

    def recall(self, key: Key, draw: Callable[[], str]) -> str:
        """What was drawn for the key, which happens now if it has not yet."""
        if (drawn := self.get(key)) is None:
            drawn = self._drawn[key] = draw()
        return drawn

    def keep(self, key: Key, drawn: str) -> None:
        self._drawn[key] = drawn
        self.changed.add(key)

    def forget(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self._drawn.pop(key, None)
            self.changed.add(key)
