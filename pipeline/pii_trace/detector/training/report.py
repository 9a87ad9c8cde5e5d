"""What a training run leaves beside the weights: training.json and the model card. Neither holds text or a path."""

from collections import Counter
from pathlib import Path

from jinja2 import StrictUndefined, Template
from pydantic import BaseModel, ValidationError

from pii_trace.detector.training.data import Data
from pii_trace.detector.training.settings import TrainSettings
from pii_trace.errors import UsageError
from pii_trace.files import write_bytes
from pii_trace.records import LABELS

REPORT = "training.json"


class Epoch(BaseModel):
    loss: float
    tokens: int
    seconds: float
    validation: dict[str, float | None]  # metrics as `pii-trace evaluate` names them; empty without validation data

    def summary(self) -> str:
        names = {"char_precision": "precision", "char_recall": "recall", "char_f1": "character F1"}
        figures = [
            f"{label} {value:.3f}" for name, label in names.items() if (value := self.validation.get(name)) is not None
        ]
        return ", ".join([f"loss {self.loss:.3f}", *figures, f"{self.tokens / self.seconds:,.0f} tokens a second"])


class TrainingReport(BaseModel):
    fingerprint: str  # of the data and the settings
    settings: TrainSettings
    device: str
    train_conversations: int
    validation_conversations: int
    spans: dict[str, int]
    languages: dict[str, int]
    judges_sensitivity: bool
    epochs: list[Epoch]


def describe(
    data: Data, settings: TrainSettings, fingerprint: str, device: str, judges_sensitivity: bool, epochs: list[Epoch]
) -> TrainingReport:
    train = data.all_train()
    spans = Counter(span.label for conversation in train for span in conversation.spans)
    backbone = "(a local folder)" if Path(settings.backbone).expanduser().is_dir() else settings.backbone
    return TrainingReport(
        fingerprint=fingerprint,
        settings=settings.model_copy(update={"backbone": backbone, "prefect_api_url": None}),
        device=device,
        train_conversations=len(train),
        validation_conversations=len(data.validation),
        spans={label: spans[label] for label in LABELS},
        languages=dict(Counter(conversation.language or "und" for conversation in train).most_common()),
        judges_sensitivity=judges_sensitivity,
        epochs=epochs,
    )


def write_report(report: TrainingReport, folder: Path) -> None:
    source = Path(__file__).with_name("card.md").read_text("utf-8")
    card = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    write_bytes(folder / "README.md", card.render(dict(report)).encode())
    write_bytes(folder / REPORT, report.model_dump_json(indent=2).encode())  # last: it marks the run as finished


def read_report(folder: Path) -> TrainingReport:
    try:
        return TrainingReport.model_validate_json((folder / REPORT).read_bytes())
    except ValidationError:
        raise UsageError(f"{folder / REPORT} was not written by this version. Choose another --out.") from None
