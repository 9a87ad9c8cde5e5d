"""What the readers of the formats produce, and the steps that several of them share."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pii_trace.readers import limits
from pii_trace.readers.options import ReadOptions
from pii_trace.records import Role

Item = dict[str, Any]  # one JSON object, or one row of a table

SPEAKERS: tuple[Role, ...] = ("user", "assistant")
ROLE_NAMES: dict[Role, str] = {
    "user": "user human customer prompter",
    "assistant": "assistant ai bot agent model gpt chatgpt bing bard",
    "system": "system developer",
    "tool": "tool function function_call tool_call tool_response observation ipython",
}


class Malformed(Exception):
    """A record cannot be read. The message gives the cause and never quotes the record."""


class Message(NamedTuple):
    kind: str  # a role, or the reason why it is never kept: reasoning, hidden, other_branch and so on
    text: str = ""

    def is_kept(self, options: ReadOptions) -> bool:
        return bool(self.text) and self.kind in (ROLE_NAMES if options.all_roles else SPEAKERS)

    def kept_length(self, options: ReadOptions) -> int:
        return len(self.text) if self.is_kept(options) else 0


class Chat(NamedTuple):
    id: object
    messages: Sequence[Message]
    group: str | None = None


class Piece(NamedTuple):
    """A row or a model call: part of a conversation whose other parts may lie anywhere in the input."""

    key: str
    order: str
    messages: Sequence[Message]
    position: str = ""  # in the input; known once the pieces are gathered


def message(kind: str, *parts: str | None) -> Message:
    """One source message: its parts are stripped, and joined with a blank line."""
    return Message(kind, "\n\n".join(text for part in parts if part is not None and (text := part.strip())))


def known_role(name: object, options: ReadOptions) -> Role | None:
    return _roles(options.user_roles, options.assistant_roles).get(plain_name(str(name)))


def role_of(name: object, options: ReadOptions) -> Role:
    if role := known_role(name, options):
        return role
    raise Malformed("unknown role (name it with --user-role or --assistant-role)")


def active_branch(
    nodes: Mapping[str, Item], parent_field: str, leaf: str | None, time_of: Callable[[Item], Any]
) -> list[Item]:
    """The nodes of a tree from the root to `leaf`, or else to the latest leaf."""
    if leaf not in nodes:
        parents = {node.get(parent_field) for node in nodes.values()}
        leaves = [key for key in reversed(list(nodes)) if key not in parents]  # so that a tie goes to the last
        if nodes and not leaves:
            raise Malformed("its messages form a loop")
        leaf = max(leaves, key=lambda key: time_of(nodes[key]), default=None)
    branch: dict[str, Item] = {}
    while leaf is not None and leaf in nodes and leaf not in branch:
        branch[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent_field)
    return list(reversed(branch.values()))


def other_branches(count: int) -> list[Message]:
    return [Message("other_branch")] * count


def as_list(value: Any) -> list[Any]:
    """Content is one part, or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def first_of(item: Item, *names: str) -> Any:
    """The value of a field that goes by several names."""
    return next((item[name] for name in names if item.get(name) is not None), None)


def up_to_limit[T](parts: Iterable[T], size: Callable[[T], int]) -> Iterator[T]:
    """Stop gathering a conversation as soon as it is known to be too long."""
    total = 0
    for part in parts:
        yield part
        if (total := total + size(part)) > limits.CONVERSATION_CHARACTERS:
            return


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """A column's or a role's name without case, width or punctuation, so that `Session ID` is `session_id`."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC") or folded.strip()


@cache
def _roles(users: tuple[str, ...], assistants: tuple[str, ...]) -> dict[str, Role]:
    roles = {plain_name(name): role for role, names in ROLE_NAMES.items() for name in names.split()}
    roles.update((plain_name(name), "user") for name in users)
    roles.update((plain_name(name), "assistant") for name in assistants)
    return roles
