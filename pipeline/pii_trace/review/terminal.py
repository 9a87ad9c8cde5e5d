"""The queue in a terminal. Nothing in a conversation can reach the terminal as a control character."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from textwrap import indent

import regex
from rich.text import Text

from pii_trace.console import err, out
from pii_trace.review.listing import Listing
from pii_trace.review.view import RecordView, Side

# Joiners stay, as Persian, Indic scripts and emoji are spelt with them.
UNPRINTABLE = regex.compile(r"(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]")


def printable(text: str) -> str:
    """Write control characters as JSON does, so that JSON stays valid and keeps its meaning."""
    return UNPRINTABLE.sub(lambda found: "\\u007f" if found[0] == "\x7f" else json.dumps(found[0])[1:-1], text)


def print_json(value: object) -> None:
    print(printable(json.dumps(value, ensure_ascii=False)))


def print_listing(listing: Listing, as_json: bool) -> None:
    """A list quotes no conversation, so it is safe in a log."""
    if as_json:
        fields = ("id", "status", "language", "reasons", "labels")
        records = [{name: getattr(row, name) for name in fields} for row in listing.rows]
        print_json({"total": listing.total, "counts": listing.counts, "records": records})
        return
    for row in listing.rows:
        reasons, labels = (",".join(names) or "-" for names in (row.reasons, row.labels))
        print(printable(f"{row.id}  {row.status:8}  {row.language:3}  {reasons:19}  {labels}"))
    sys.stdout.flush()
    counts = ", ".join(f"{count:,} {status}" for status, count in listing.counts.items())
    err.print(f"{len(listing.rows):,} of {listing.total:,} shown. In the run: {counts}.")


def print_record(view: RecordView, as_json: bool) -> None:
    if as_json:
        print_json(asdict(view))
        return
    _line(f"{view.id}  {view.status}  {view.language}  version {view.version}", "bold")
    for title, side, flagged in (("Source", view.source, ()), ("Result", view.result, _flagged(view))):
        if side:
            _line(f"\n{title}", "bold underline")
            _print_side(side, flagged)
    for finding in view.findings:
        _line(f"\n{finding.reason}: {finding.explanation}", "bold red")
        place = f" in turn {finding.places[0][0]}" if finding.places else ""
        for line in filter(None, (finding.text and f'"{finding.text}"{place}', finding.detail, finding.advice)):
            _line(indent(line.rstrip(), "  "))
    _line("")
    for each in view.history:
        _line(" ".join(filter(None, (each.when, each.who, each.action, each.text and f'"{each.text}"', each.label))))
    _line(f"Actions: {', '.join(view.actions) or 'none'}")


def print_decided(views: Sequence[RecordView], as_json: bool) -> None:
    results = [(view, list(dict.fromkeys(finding.reason for finding in view.findings))) for view in views]
    if as_json:
        print_json(
            [{"id": view.id, "status": view.status, "reasons": why, "version": view.version} for view, why in results]
        )
        return
    for view, why in results:
        print(view.id, view.status, *why)


def _flagged(view: RecordView) -> list[tuple[int, int, int]]:
    return list({place for finding in view.findings for place in finding.places})


def _print_side(side: Side, flagged: Sequence[tuple[int, int, int]]) -> None:
    """Brackets carry the spans and findings, so that they show without colour too."""
    signs: list[list[tuple[int, int, str, str]]] = [[] for _ in side.turns]  # offset, order at that offset, text, style
    for span in side.spans:
        signs[span.turn] += [(span.start, 3, "[", "cyan"), (span.end, 0, f"]({span.entity_id or span.label})", "cyan")]
    for turn, start, end in flagged:
        signs[turn] += [(start, 2, ">>>", "bold red"), (end, 1, "<<<", "bold red")]
    for index, turn_signs in enumerate(signs):
        text, cursor = side.turns[index].text, 0
        line = Text.assemble((f"{index} {side.turns[index].role}: ", "bold"))
        for offset, _, sign, style in sorted(turn_signs):
            line.append(printable(text[cursor:offset])).append(sign, style)
            cursor = offset
        out.print(line.append(printable(text[cursor:])), soft_wrap=True)


def _line(text: str, style: str = "") -> None:
    out.print(printable(text), style=style, soft_wrap=True)
