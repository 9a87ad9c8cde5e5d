"""Detectors by name. Annotating, auditing, scoring and the privacy gate all load theirs here."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pii_trace.config import check_detector_name
from pii_trace.errors import PiiTraceError, UsageError, describe_safely
from pii_trace.llm.settings import LLMSettings, is_llm
from pii_trace.records import Conversation, Detection, Detector


def load_detector(
    name: str, llm_settings: LLMSettings | None = None, folder: Path | None = None, share: int = 1
) -> Detector:
    """`rules`, `local`, `labels`, `hf:MODEL_OR_FOLDER` or an LLM, whose replies are kept in `folder`."""
    try:
        check_detector_name(name)
    except ValueError as error:
        raise UsageError(f"The detector {error}.") from None
    if not is_llm(name):
        return _load_embedded(name)
    from pii_trace.annotate.llm import llm_detector
    from pii_trace.llm import open_llm

    return llm_detector(open_llm(name, llm_settings or LLMSettings(), folder, share))


def is_embedded_model(name: str) -> bool:
    """Whether the name stands for a neural network that runs in this process."""
    return name == "local" or name.startswith(("hf:", "transformers:"))


def failing_closed(detector: Detector) -> Detector:
    """A crash becomes a failure of the conversations that cause it, instead of the end of the run."""

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        try:
            return detector(conversations)
        except PiiTraceError, OSError, ImportError:
            raise
        except Exception as error:
            if len(conversations) <= 1:
                return [Detection(failure=describe_safely(error)) for _ in conversations]
        middle = len(conversations) // 2
        return detect(conversations[:middle]) + detect(conversations[middle:])

    return detect


@cache
def _load_embedded(name: str) -> Detector:
    if name == "labels":
        return lambda conversations: [Detection(each.spans, each.sensitive) for each in conversations]
    if name == "rules":
        from pii_trace.annotate.rules import detect

        return detect
    if name == "local":
        from pii_trace.annotate.local import load

        return load()
    from pii_trace.detector.classifiers import load_classifier

    return load_classifier(name.removeprefix("hf:"))
