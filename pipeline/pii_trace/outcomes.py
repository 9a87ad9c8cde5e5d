"""What a run keeps about each conversation on its way to the release. All of it is private."""

from dataclasses import dataclass, field
from typing import Literal

from pii_trace.records import Conversation, Label, Released, Span, Value

Reason = Literal[
    "annotation_failed",
    "paraphrase_failed",
    "build_failed",
    "span_mismatch",
    "inconsistent_entity",
    "source_value",
    "encoded_value",
    "unmarked_identifier",
    "rescan_failed",
    "audit_flag",
    "audit_failed",
    "pulled_back",
]

EXPLANATIONS: dict[Reason, str] = {
    "annotation_failed": "An annotator gave no usable answer, so identifiers may be unmarked.",
    "paraphrase_failed": "The wording could not be rewritten.",
    "build_failed": "Synthetic values could not be put in.",
    "span_mismatch": "A span does not cover exactly its synthetic value.",
    "inconsistent_entity": "Mentions of one entity differ, or two entities share a value.",
    "source_value": "A form of a marked source value is still in the text.",
    "encoded_value": "An encoded block holds an identifier.",
    "unmarked_identifier": "The rescan found something that looks like an identifier.",
    "rescan_failed": "Part of the text, such as an embedded image, could not be checked.",
    "audit_flag": "The auditor thinks that this could identify someone.",
    "audit_failed": "The auditor gave no usable answer.",
    "pulled_back": "A reviewer took this record out of the release.",
}

# The reasons that a reviewer's approval settles. The others need an edit that makes the gates pass.
APPROVABLE: frozenset[Reason] = frozenset(
    {
        "annotation_failed",
        "paraphrase_failed",
        "unmarked_identifier",
        "rescan_failed",
        "audit_flag",
        "audit_failed",
        "pulled_back",
    }
)


@dataclass(frozen=True, slots=True)
class Finding:
    """Why a record is held. `text` and `detail` may quote the conversation; only `reason` may be printed."""

    reason: Reason
    text: str = ""
    label: Label | None = None
    where: tuple[int, int, int] | None = None  # turn, start and end in the finished record
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Draft:
    """An annotated conversation, with its paraphrase if there is one."""

    key: str  # a keyed hash of the content: stable within the run, meaningless outside it, and the released id
    source: Conversation
    paraphrase: Conversation | None = None  # new wording around the *source* values, with its own spans
    failures: tuple[Finding, ...] = ()
    votes: dict[Label, tuple[int, int]] = field(default_factory=dict)  # mentions that all, and that any, marked
    unmatched_quotes: int = 0
    wording_kept: float | None = None  # the share of the source's long n-grams that the paraphrase still has

    @property
    def working(self) -> Conversation:
        """The conversation that the synthetic values go into."""
        return self.paraphrase or self.source


@dataclass(frozen=True, slots=True)
class Edits:
    """A reviewer's decisions on one record. They name values, not offsets, so they survive any rebuild."""

    marked: tuple[Value, ...] = ()  # replace these in all their forms; marking a marked text relabels it
    harmless: tuple[str, ...] = ()  # leave these as they are, and raise no finding on them
    redraws: int = 0
    approved: tuple[tuple[Reason, str], ...] = ()  # the reason and text of each finding that the reviewer saw
    pulled_back: bool = False
    dropped: bool = False


@dataclass(frozen=True, slots=True)
class Audit:
    key: str
    findings: tuple[Finding, ...] = ()

    @property
    def failed(self) -> bool:
        return any(finding.reason == "audit_failed" for finding in self.findings)


Status = Literal["released", "held", "dropped"]


@dataclass(frozen=True, slots=True)
class Outcome:
    key: str
    status: Status
    record: Released | None = None  # a held record has one too, for review, unless it could not be built
    marks: tuple[Span, ...] = ()  # the spans of `Draft.working` that were replaced, in the order of `record.spans`
    findings: tuple[Finding, ...] = ()
    repairs: int = 0
    distinctive: tuple[Value, ...] = ()  # marked here, and to be replaced in every other conversation too
    links: tuple[int, ...] = ()  # what ties it to other records, for the splits: see release/links.py
    basis: str = ""  # a digest of all that went in, so that unchanged records are not built again
