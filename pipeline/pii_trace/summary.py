"""What a run did, in counts. It quotes no conversation."""

from pydantic import BaseModel

from pii_trace.records import Label


class AuditSummary(BaseModel):
    auditor: str
    also_annotator: bool
    audited: int = 0
    flagged: int = 0
    unreviewed: int = 0
    flag_rate_interval: tuple[float, float] = (0.0, 1.0)  # Wilson, 95%


class Usage(BaseModel):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # US dollars; None when the price is unknown


class Summary(BaseModel):
    format_version: int
    read: int = 0
    released: int = 0
    held: int = 0
    dropped: int = 0
    skipped: int = 0  # never read as a conversation, so not part of `read`
    reasons: dict[str, int] = {}  # for each held or dropped record, its first reason
    skipped_reasons: dict[str, int] = {}
    input_notes: list[str] = []  # what the readers left out, with file names and positions
    repaired: int = 0
    labels: dict[Label, int] = {}  # released spans
    splits: dict[str, int] = {}
    annotators: list[str] = []
    agreement: dict[Label, float] = {}  # of the mentions that any annotator marked, the share that all did
    unmatched_quotes: int = 0
    paraphraser: str | None = None
    wording_kept: float | None = None
    audit: AuditSummary
    notes: list[str] = []
    timings: dict[str, float] = {}  # seconds in each stage
    tokens: dict[str, Usage] = {}  # by model
