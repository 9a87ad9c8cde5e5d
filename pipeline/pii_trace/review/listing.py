"""Filter, count and page the rows of a run."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pii_trace.outcomes import Reason
from pii_trace.records import Label
from pii_trace.review.choices import Tab
from pii_trace.review.index import Row


@dataclass(frozen=True, slots=True)
class Filter:
    status: Tab = "held"
    reason: Reason | None = None
    label: Label | None = None
    language: str | None = None
    search: str = ""  # the start of an id, or text in the result


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    total: int  # of the rows that pass the filter
    counts: dict[Tab, int]  # in the whole run
    settled: int  # decided on, and no longer held
    choices: dict[str, dict[str, int]]  # the reasons, labels and languages within the filter's status

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"rows": [row._asdict() for row in self.rows]}


def list_rows(
    rows: Sequence[Row], decided: Collection[str], found: Collection[str], wanted: Filter, page: slice
) -> Listing:
    """`found` holds the ids of the records whose result has the filter's search text."""
    statuses = Counter([row.status for row in rows])
    reviewed = [row for row in rows if row.id in decided]
    in_tab = reviewed if wanted.status == "decided" else [row for row in rows if row.status == wanted.status]
    passing = [
        row
        for row in in_tab
        if (not wanted.reason or wanted.reason in row.reasons)
        and (not wanted.label or wanted.label in row.labels)
        and (not wanted.language or wanted.language == row.language)
        and (not wanted.search or row.id in found or row.id.startswith(wanted.search))
    ]
    return Listing(
        rows=passing[page],
        total=len(passing),
        counts={
            "held": statuses["held"],
            "decided": len(reviewed),
            "released": statuses["released"],
            "dropped": statuses["dropped"],
        },
        settled=sum(row.status != "held" for row in reviewed),
        choices={
            "reason": dict(Counter(chain.from_iterable(row.reasons for row in in_tab)).most_common()),
            "label": dict(Counter(chain.from_iterable(row.labels for row in in_tab)).most_common()),
            "language": dict(Counter([row.language for row in in_tab]).most_common()),
        },
    )
