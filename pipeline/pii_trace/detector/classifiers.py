"""Any Hugging Face token classifier as a detector: `hf:MODEL_OR_FOLDER`. No code from the model is ever run."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import regex
import torch
from torch import Tensor
from transformers import AutoModelForTokenClassification

from pii_trace.detector import privacy_filter
from pii_trace.detector.decode import Found, decode
from pii_trace.detector.download import fetch
from pii_trace.detector.hardware import best_device, best_dtype
from pii_trace.detector.label_names import translation
from pii_trace.detector.padded import (
    explaining_faults,
    frame_of,
    load_tokenizer,
    longest_input,
    padded_network,
    quietly,
)
from pii_trace.detector.tagger import Tagger, as_detector
from pii_trace.detector.tags import Scored
from pii_trace.detector.tracer import is_tracer, load_tracer
from pii_trace.detector.transcript import Transcript
from pii_trace.errors import UsageError
from pii_trace.records import Detection, Detector

LONGEST_WINDOW = 2048  # attention's cost grows with the square of this
# Only in scripts that put spaces between words, and do not attach particles to names.
WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Devanagari}\p{Bengali}\p{M}\d]++")


def load_classifier(model_or_folder: str, label_map: Mapping[str, str] | None = None) -> Detector:
    """`label_map` takes the model's names, such as `PER`, to our labels, or to `O` to leave them unmarked."""
    folder, device = fetch(model_or_folder), best_device()
    with explaining_faults(model_or_folder):
        if is_tracer(folder):
            return load_tracer(folder, best_dtype(device)).to(device).detector()
        return as_detector(_tagger(model_or_folder, folder, device, label_map or {}), _in_whole_words)


def stock_filter() -> Detector:
    """The privacy filter as transformers runs it, with Viterbi over role-prefixed turns and nothing else."""
    return as_detector(privacy_filter.load(stock=True))


def _tagger(name: str, folder: Path, device: torch.device, label_map: Mapping[str, str]) -> Tagger:
    with quietly():
        model, loading = AutoModelForTokenClassification.from_pretrained(
            folder, dtype=best_dtype(device), trust_remote_code=False, output_loading_info=True
        )
    if loading["missing_keys"]:  # transformers would fill them with random numbers
        raise UsageError(f"{name} is not a trained token classifier. `pii-trace train --backbone` can make one of it.")
    tags = [model.config.id2label[index] for index in range(model.config.num_labels)]
    matrix = torch.from_numpy(translation(tags, label_map, name))

    def head(logits: Tensor) -> Tensor:
        return (logits.softmax(dim=1) @ matrix).clamp(min=torch.finfo(torch.float32).tiny).log()

    model.to(device)
    tokenizer = load_tokenizer(folder, model.config)
    frame = frame_of(tokenizer, model.config)
    network = padded_network(lambda ids, mask: model(input_ids=ids, attention_mask=mask).logits, frame, device)
    window = min(longest_input(model.config), LONGEST_WINDOW) - frame.size
    return Tagger(tokenizer, network, len(tags), head, window, window // 4)


def _in_whole_words(transcript: Transcript, scored: Scored) -> Detection:
    return Detection(tuple(transcript.spans(whole_words(scored.text, decode(scored)))))


def whole_words(text: str, found: Iterable[Found]) -> list[Found]:
    """Most classifiers learn to tag only the first piece of a word. The rest of the word joins that piece's span,
    and so does a next word of the same label, which the untagged pieces had cut off.
    """
    spans: list[Found] = []
    for span in found:
        done = spans[-1].end if spans else 0
        if span.end <= done:
            continue
        start, end = max(span.start, done), span.end
        while start > done and WORD.fullmatch(text, start - 1, start + 1):
            start -= 1
        if word := WORD.match(text, end - 1):
            end = word.end()
        if spans and (span.start < done or (span.label == spans[-1].label and text[done:start] in ("", " "))):
            spans[-1] = spans[-1]._replace(end=end)
        else:
            spans.append(span._replace(start=start, end=end))
    return spans
