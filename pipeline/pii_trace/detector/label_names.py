"""Translate another model's tags, in any of the usual schemes, into our 37."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from pii_trace.console import err
from pii_trace.detector.tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE, TAGS, Floats, tag_id
from pii_trace.errors import UsageError
from pii_trace.records import LABELS, Label

POSITIONS = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
# Without end tags, any token may be a span's last. And an I after an O still marks PII, so it may begin a span,
# though at a small cost that keeps a run of them in one piece.
WITHOUT_ENDS = {BEGIN: {BEGIN: 1.0, SINGLE: 1.0}, INSIDE: {INSIDE: 1.0, END: 1.0, BEGIN: 0.9, SINGLE: 0.9}}


def translation(tags: Sequence[str], label_map: Mapping[str, str], model: str) -> Floats:
    """(their tags, our tags): the product of their probabilities with it gives ours.

    `label_map` takes a name such as `PER` to one of our labels, or to `O` to leave it unmarked.
    """
    if wrong := sorted(set(label_map.values()) - {*LABELS, "O"}):
        raise UsageError(f"The label map has '{wrong[0]}', which is no label. Use O or one of {', '.join(LABELS)}.")
    known = _default_map() | {_plain(_split(name)[1]): label for name, label in label_map.items()}
    parsed = [_split(tag) for tag in tags]
    labels = {name: known.get(_plain(name)) for _, name in parsed}
    if "O" not in labels.values():
        raise UsageError(
            f"{model} has no tag for text that is not PII (its tags: {', '.join(tags[:5])}). "
            "Name the tags under id2label in its config.json, or give a label map."
        )
    if unknown := [name for name, label in labels.items() if label is None]:
        err.print(f"{model}: {', '.join(unknown)} will be marked as other_pii.")
    if ignored := [name for name, label in labels.items() if label == "O" and name != "O"]:
        err.print(f"{model}: {', '.join(ignored)} will not be marked.")

    has_ends = any(position == END for position, _ in parsed)
    matrix = np.zeros((len(tags), len(TAGS)), np.float32)
    for row, (position, name) in zip(matrix, parsed, strict=True):
        if labels[name] == "O":
            row[OUTSIDE] = 1
            continue
        label = cast(Label, labels[name] or "other_pii")
        shares = {position: 1.0} if has_ends else WITHOUT_ENDS.get(position, {position: 1.0})
        for ours, share in shares.items():
            row[tag_id(label, ours)] = share
    return matrix


def _split(tag: str) -> tuple[int, str]:
    if match := re.fullmatch(r"([BIMELSU])[-_](?!(?i:mail)$)(.+)", tag):
        return POSITIONS[match[1]], match[2]
    if match := re.fullmatch(r"(.+)[-_]([BIES])", tag):
        return POSITIONS[match[2]], match[1]
    return INSIDE, tag


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


@cache
def _default_map() -> dict[str, str]:
    names = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {_plain(name): label for label, others in names.items() for name in [label, *others]}
