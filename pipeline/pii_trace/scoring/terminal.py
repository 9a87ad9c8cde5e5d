"""An evaluation as a table for the terminal."""

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from pii_trace import html
from pii_trace.scoring.evaluate import Evaluation
from pii_trace.scoring.metrics import Score
from pii_trace.scoring.rows import BY_MENTIONS, CONSISTENCY, HEADLINE, Row, figure, metric_rows, slice_rows

NAME_WIDTH = 28  # these include borders and padding
FIGURE_WIDTH = 10
FIGURE_AND_INTERVAL_WIDTH = 16


def to_table(evaluation: Evaluation, width: int) -> Table:
    """Where the terminal is narrow, the main figures have their intervals below them, and the others have none."""
    results = evaluation.results
    table = Table(title=f"{evaluation.gold}: {html.counted(evaluation.conversations, 'conversation')}")
    table.add_column(no_wrap=NAME_WIDTH + FIGURE_WIDTH * len(results) <= width, overflow="fold")
    for result in results:
        table.add_column(result.name, justify="right", overflow="fold")
    gap = " " if NAME_WIDTH + FIGURE_AND_INTERVAL_WIDTH * len(results) <= width else "\n"
    for heading, rows in _sections(evaluation):
        if heading:
            table.add_row(heading, style="bold")
        for row in rows:
            has_room = gap == " " or not heading
            ranges = [(gap + _short_interval(s), "dim") if s.interval and has_room else "" for s in row.scores]
            cells = map(Text.assemble, map(figure, row.scores), ranges, strict=True)
            table.add_row(f"  {row.name}" if heading else row.name, *cells)
        table.add_section()
    if any(result.speed for result in results):
        speeds = [result.speed for result in results]
        table.add_row("Characters a second", *(f"{s.characters_per_second:,.0f}" if s else "" for s in speeds))
        table.add_row("Seconds to load", *(f"{s.load_seconds:.1f}" if s else "" for s in speeds))
    if evaluation.unscored:
        table.add_row("Failed conversations", *(f"{sum(result.failures.values()):,}" for result in results))
    if any(score.interval for score in results[0].scores.values()):
        table.caption = "with 95% bootstrap intervals"
    return table


def _sections(evaluation: Evaluation) -> Iterator[tuple[str, list[Row]]]:
    yield "", metric_rows(evaluation, HEADLINE)
    yield "", metric_rows(evaluation, CONSISTENCY)
    breakdowns = {"Consistent, by count": metric_rows(evaluation, BY_MENTIONS)} | {
        f"Character F1 by {kind}": slice_rows(evaluation, kind, "char_f1") for kind in evaluation.sizes
    }
    for heading, rows in breakdowns.items():
        if len(measured := [row for row in rows if row.scores[0].value is not None]) > 1:
            yield heading, measured


def _short_interval(score: Score) -> str:
    """Seven characters, so that three detectors fit in 80 columns."""
    return "-".join(f"{bound:.2f}".removeprefix("0")[:3] for bound in score.interval or ())
