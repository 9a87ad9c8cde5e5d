"""What the gate may do with what it finds, and what it decided."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic import Field

from pii_trace.errors import PiiTraceError
from pii_trace.records import LABELS, Label, Value
from pii_trace.settings import Settings

Action = Literal["allow", "mask", "ask", "keep_local"]  # from the mildest to the strictest
ACTIONS: tuple[Action, ...] = get_args(Action)

Message = dict[str, Any]


class Policy(Settings):
    default: Action = "mask"
    """What happens to an identifier whose label is not in `labels`."""
    labels: dict[Label, Action] = Field(default_factory=dict)
    """What happens to the identifiers of single labels."""
    sensitive: Literal["allow", "ask", "keep_local"] = "allow"
    """What happens to a conversation on a subject such as health or religion, which no mask can hide."""

    def action_for(self, label: Label) -> Action:
        return self.labels.get(label, self.default)

    def allows(self, label: Label) -> bool:
        return self.action_for(label) == "allow"

    @property
    def strictest_label(self) -> Label:
        """`other_pii` where no label is treated more strictly."""
        return max(reversed(LABELS), key=lambda label: ACTIONS.index(self.action_for(label)))


@dataclass(frozen=True, slots=True)
class Verdict:
    """Its `repr` leaves out every text, so it is safe to log."""

    action: Action
    reason: str = ""  # why the messages must wait or stay
    messages: list[Message] | None = field(default=None, repr=False)  # to send; None unless allowed or masked
    values: tuple[Value, ...] = field(default=(), repr=False)  # the identifiers that led to the action
    sensitive: bool = False  # whether the subject did


class KeptLocalError(PiiTraceError):
    """The messages may not leave this machine."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(f"The messages stay on this machine. {verdict.reason}")
        self.verdict = verdict


def strictest(actions: Iterable[Action]) -> Action:
    return max(actions, key=ACTIONS.index, default="allow")
