"""Score predictions and detectors side by side against gold spans."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.readers import Paths, Tally, as_paths
from pii_trace.readers.tally import listed
from pii_trace.records import Conversation, Detection
from pii_trace.scoring.detectors import Speed, TimedDetector, check_detectors
from pii_trace.scoring.loading import load_gold, load_predictions, with_languages
from pii_trace.scoring.metrics import Scores
from pii_trace.scoring.mistakes import Mistake, worst_false_marks, worst_misses
from pii_trace.scoring.settings import DetectorSettings
from pii_trace.scoring.slices import Slices, score_slices, slice_sizes

RESAMPLES = 1000


@dataclass(frozen=True)
class Answers:
    detections: list[Detection]
    speed: Speed | None = None

    @property
    def failures(self) -> Counter[str]:
        return Counter(each.failure for each in self.detections if each.failure is not None)


@dataclass(frozen=True)
class Result:
    """One detector, or one file of predictions."""

    name: str
    scores: Scores
    slices: Slices
    failures: dict[str, int]  # conversations, by cause
    speed: Speed | None
    misses: list[Mistake] = field(repr=False)
    false_marks: list[Mistake] = field(repr=False)


@dataclass(frozen=True)
class Evaluation:
    gold: str
    conversations: int  # that were scored
    unscored: int  # because some detector failed on them
    characters: int
    sizes: dict[str, dict[str, int]]  # of each slice
    resamples: int
    results: list[Result]
    notes: list[str]


def evaluate(
    gold: Path | str,
    detectors: str | Sequence[str] = (),
    predictions: Paths = (),
    split: str | None = None,
    settings: DetectorSettings | None = None,
    resamples: int = RESAMPLES,
    on_progress: Callable[[str, float], object] = lambda detector, share: None,
) -> Evaluation:
    """`gold` is a release or records. `predictions` are files with an id and spans for each of its conversations."""
    gold, predictions = Path(gold), as_paths(predictions)
    detectors = [detectors] if isinstance(detectors, str) else detectors
    if not detectors and not predictions:
        raise UsageError("Nothing to score. Give --predictions FILE or --detector NAME, such as --detector local.")
    settings = settings or DetectorSettings()
    check_detectors(detectors, settings)
    tally = Tally()
    conversations = load_gold(gold, split, tally)
    answers = {
        name: Answers(load_predictions(path, conversations)) for name, path in _named(predictions, detectors).items()
    }
    conversations = with_languages(conversations)
    for name in dict.fromkeys(detectors):
        timed = TimedDetector(name, settings)
        answers[name] = Answers([], timed.speed)
        for done, (_, detection) in enumerate(timed.run(conversations), 1):
            answers[name].detections.append(detection)
            on_progress(name, done / len(conversations))
    evaluation = _compare(gold.resolve().name + (f" ({split})" if split else ""), conversations, answers, resamples)
    return replace(evaluation, notes=[*evaluation.notes, *tally.notes()])


def _named(predictions: Sequence[Path], detectors: Sequence[str]) -> dict[str, Path]:
    """Each file goes by its name, or by its whole path where that name is not its alone."""
    uses = Counter([*detectors, *(path.name for path in predictions)])
    return {path.name if uses[path.name] == 1 else str(path): path for path in predictions}


def _compare(name: str, gold: Sequence[Conversation], answers: dict[str, Answers], resamples: int) -> Evaluation:
    """All are scored on the same conversations: those on which none of them failed."""
    notes = [
        f"{detector} failed on {each.failures.total():,} of {len(gold):,} conversations ({listed(each.failures)})."
        for detector, each in answers.items()
        if each.failures
    ]
    usable = [i for i in range(len(gold)) if all(each.detections[i].failure is None for each in answers.values())]
    if not usable:
        raise PiiTraceError(" ".join([*notes, "No conversation is left to score."]))
    if notes:
        notes.append(f"The scores cover the other {len(usable):,} conversations only, for every detector alike.")
    scored = [gold[index] for index in usable]
    if not any(conversation.spans for conversation in scored):
        notes.append("The gold has no spans, so only false alarms mean anything.")

    def result(detector: str, each: Answers) -> Result:
        spans = [each.detections[index].spans for index in usable]
        scores, slices = score_slices(scored, spans, resamples)
        mistakes = worst_misses(scored, spans), worst_false_marks(scored, spans)
        return Result(detector, scores, slices, dict(each.failures), each.speed, *mistakes)

    results = [result(detector, each) for detector, each in answers.items()]
    characters = sum(each.length for each in scored)
    return Evaluation(
        name, len(scored), len(gold) - len(scored), characters, slice_sizes(scored), resamples, results, notes
    )
