"""The records that pass between stages. Offsets are code points within a turn, end excluded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

# In the order of the PII-Tracer checkpoint's tags.
Label = Literal[
    "private_person",
    "private_email",
    "private_phone",
    "private_address",
    "private_url",
    "private_date",
    "account_number",
    "secret",
    "other_pii",
]
LABELS: tuple[Label, ...] = get_args(Label)

Role = Literal["user", "assistant", "system", "tool"]


@dataclass(frozen=True, slots=True)
class Turn:
    role: Role
    text: str


@dataclass(frozen=True, slots=True)
class Span:
    turn: int
    start: int
    end: int
    label: Label
    entity_id: str | None = None


class Value(NamedTuple):
    """A marked piece of text, apart from any position."""

    text: str
    label: Label


@dataclass(frozen=True, slots=True)
class Conversation:
    """Source text. It never leaves a run's private folder."""

    id: str
    turns: tuple[Turn, ...]
    language: str | None = None
    spans: tuple[Span, ...] = ()
    sensitive: bool | None = None
    group: str | None = None  # pieces of one chat share a group, and so a split

    @property
    def length(self) -> int:
        return sum(len(turn.text) for turn in self.turns)

    def text_of(self, span: Span) -> str:
        return self.turns[span.turn].text[span.start : span.end]

    def values(self) -> list[Value]:
        """The value of each span, in the spans' order."""
        return [Value(self.text_of(span), span.label) for span in self.spans]


@dataclass(frozen=True, slots=True)
class Detection:
    """One detector's view of one conversation. With a `failure`, no spans does not mean no PII."""

    spans: tuple[Span, ...] = ()
    sensitive: bool | None = None
    failure: str | None = None  # a short cause such as "refusal"; never text from the conversation
    unmatched_quotes: int = 0


Detector = Callable[[Sequence[Conversation]], list[Detection]]


@dataclass(frozen=True, slots=True)
class ReleasedSpan:
    turn: int
    start: int
    end: int
    label: Label
    entity_id: str
    text: str


@dataclass(frozen=True, slots=True)
class Released:
    """A row of the dataset. It has no field for a source value or a source id."""

    id: str
    language: str
    turns: tuple[Turn, ...]
    spans: tuple[ReleasedSpan, ...]
    paraphrased: bool
    structured: bool
    sensitive: bool | None
