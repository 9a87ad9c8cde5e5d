"""The rows that the terminal and the page both show."""

from typing import NamedTuple

from pii_trace.scoring.counting import MENTION_COUNTS
from pii_trace.scoring.evaluate import Evaluation
from pii_trace.scoring.metrics import Score

MATCH_NAMES = {
    "char": "Character",
    "overlap": "Overlap",
    "containment": "Containment",
    "exact": "Exact span",
    "typed": "Exact span and label",
}
CONSISTENCY = {
    "consistent": "Consistent: all",
    "recurring": "Consistent: recurring",
    "cross_turn": "Consistent: cross-turn",
    "false_alarms": "False alarms",
}
BY_MENTIONS = {f"mentions_{band}": f"{band} mention{'s' * (band != '1')}" for band in MENTION_COUNTS}
HEADLINE = {"char_precision": "Character precision", "char_recall": "Character recall"} | {
    f"{match}_f1": f"{name} F1" for match, name in MATCH_NAMES.items()
}


class Row(NamedTuple):
    name: str
    size: int | None  # how many gold items it rests on
    scores: list[Score]  # one for each result
    best: list[bool]


def metric_rows(evaluation: Evaluation, names: dict[str, str]) -> list[Row]:
    rows = []
    for metric, name in names.items():
        scores = [result.scores[metric] for result in evaluation.results]
        size = None if metric.endswith("precision") else scores[0].total
        rows.append(Row(name, size, scores, _best(scores, metric)))
    return rows


def slice_rows(evaluation: Evaluation, kind: str, metric: str) -> list[Row]:
    return [
        Row(name, scores[0].total if metric == "false_alarms" else size, scores, _best(scores, metric))
        for name, size in evaluation.sizes[kind].items()
        if (scores := [result.slices[kind][name][metric] for result in evaluation.results])
    ]


def figure(score: Score) -> str:
    return "n/a" if score.value is None else f"{score.value:.3f}"


def _best(scores: list[Score], metric: str) -> list[bool]:
    values = {score.value for score in scores if score.value is not None}
    best = min if metric == "false_alarms" else max
    return [len(values) > 1 and score.value == best(values) for score in scores]
