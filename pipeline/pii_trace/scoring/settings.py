"""What detectors need beside their names, and how the command line gives it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pii_trace.config import load_config
from pii_trace.errors import UsageError
from pii_trace.llm.settings import LLMSettings, is_llm
from pii_trace.records import LABELS


@dataclass(frozen=True)
class DetectorSettings:
    llm: LLMSettings = field(default_factory=LLMSettings)
    label_map: Mapping[str, str] | None = None  # for `hf:` models: their labels to ours, or to "O"


def detector_settings(
    names: Sequence[str], config: Path | None, base_url: str | None, label_map: Sequence[str]
) -> DetectorSettings:
    """From the options of `detect` and `evaluate`."""
    if base_url and not any(map(is_llm, names)):
        raise UsageError("--base-url needs a language model: add --detector openai:MODEL.")
    loaded = load_config(config, overrides={"llm": {"base_url": base_url}} if base_url else None)
    return DetectorSettings(loaded.llm, _parse_label_map(label_map) or None)


def _parse_label_map(entries: Sequence[str]) -> dict[str, str]:
    """Each entry is `THEIRS=ours,THEIRS=ours`, or the path of a JSON object of such pairs."""
    pairs: list[Sequence[object]] = []
    for entry in entries:
        try:
            if "=" in entry:
                pairs += [pair.partition("=")[::2] for pair in entry.split(",")]
            else:
                pairs += json.loads(Path(entry).read_text("utf-8-sig")).items()
        except OSError, ValueError, AttributeError:
            raise UsageError(f"--label-map {entry}: give pairs such as PER=private_person, or a JSON file.") from None
    label_map = {str(theirs).strip(): str(ours).strip() for theirs, ours in pairs}
    for theirs, ours in label_map.items():
        if ours not in (*LABELS, "O"):
            raise UsageError(f"--label-map: {theirs} must map to one of {', '.join(LABELS)}, or to O for no mark.")
    return label_map
