"""Presidio's validated patterns, run so that they can neither stall a run nor pass text unchecked."""

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from pii_trace.annotate.rules import is_harmless
from pii_trace.forms import fold
from pii_trace.records import Label, Span, Turn

# Some patterns are quadratic, so Presidio sees only short windows around the places where it could match.
MARGIN = 80
LONGEST_WINDOW = 800
LEAST_SCORE = 0.4

AT = re.compile("@")
DIGITS = re.compile(r"\d(?:[ .-]?[a-z]{0,4}[ .-]?\d){8}")
GROUPED_DIGITS = re.compile(r"\+\d|\d[ )-]{1,2}\d{3}[ .-]?\d\d|\b0\d[ .]\d\d[ .]\d\d")
DOTTED = re.compile(r"\d\.\d{1,3}\.\d{1,3}\.\d|[0-9a-f]:[0-9a-f]{0,4}:[0-9a-f]{0,4}:|(?:[0-9a-f]{2}-){5}")
CODE = re.compile(r"[a-z] ?\d\d ?\d\d ?\d|\d{7}-?[a-z]|[a-z]{6}\d\d[a-z]")
WALLET = re.compile(r"\b(?:[13]|bc1)[a-z0-9]{25}")
# Digits that continue a decimal or another number are not a number of their own.
CONTINUED = re.compile(r"\d[.,]")
CONTINUES = re.compile(r"[.,]\d")


class Check(NamedTuple):
    recognizer: str
    label: Label
    trigger: re.Pattern[str]
    language: str | None = None  # national numbers pass their checksum by chance too often to be tried everywhere


CHECKS = (
    Check("EmailRecognizer", "private_email", AT),
    Check("CreditCardRecognizer", "account_number", DIGITS),
    Check("IbanRecognizer", "account_number", DIGITS),
    Check("CryptoRecognizer", "account_number", WALLET),
    Check("IpRecognizer", "private_url", DOTTED),
    Check("MacAddressRecognizer", "other_pii", DOTTED),
    Check("PhoneRecognizer", "private_phone", GROUPED_DIGITS),
    Check("UsSsnRecognizer", "account_number", DIGITS),
    Check("UkNinoRecognizer", "account_number", CODE, "en"),
    Check("DeTaxIdRecognizer", "account_number", DIGITS, "de"),
    Check("DeSocialSecurityRecognizer", "account_number", DIGITS, "de"),
    Check("EsNifRecognizer", "account_number", CODE, "es"),
    Check("EsNieRecognizer", "account_number", CODE, "es"),
    Check("ItFiscalCodeRecognizer", "account_number", CODE, "it"),
    Check("PlPeselRecognizer", "account_number", DIGITS, "pl"),
    Check("InAadhaarRecognizer", "account_number", DIGITS, "hi"),
    Check("KrRrnRecognizer", "account_number", DIGITS, "ko"),
    Check("ThTninRecognizer", "account_number", DIGITS, "th"),
)


class ScanTimeoutError(Exception):
    """Presidio gave up on a pattern."""


def find(turns: Sequence[Turn], language: str) -> list[Span]:
    """Identifiers in `turns`, but for known public and example values."""
    checks = [check for check in CHECKS if check.language in (None, language)]
    triggers = {check.trigger for check in checks}
    spans = []
    for index, turn in enumerate(turns):
        folded = fold(turn.text)
        windows = {trigger: list(_windows(trigger, folded.text)) for trigger in triggers}
        for check in checks:
            for left, right in windows[check.trigger]:
                source = turn.text[slice(*folded.source(left, right))]
                for start, end in _analyze(check, language, _ascii(source, folded.text[left:right])):
                    cut = (start == 0 and left > 0) or (left + end == right < len(folded.text))
                    start, end = folded.source(left + start, left + end)
                    if not cut and not is_harmless(turn.text[start:end], check.label):
                        spans.append(Span(index, start, end, check.label))
    return spans


@cache
def recognizers() -> ModuleType:
    """Import Presidio without torch and transformers, which it would load for nothing, at a cost of seconds."""
    hidden = [name for name in ("torch", "transformers") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        return import_module("presidio_analyzer.predefined_recognizers")
    finally:
        for name in hidden:
            sys.modules.pop(name, None)


def _windows(trigger: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Each trigger lies in a window with a margin on both sides."""
    left = right = 0
    for match in trigger.finditer(text):
        start, end = max(match.start() - MARGIN, 0), min(match.end() + MARGIN, len(text))
        if not right or start > right or end - left > LONGEST_WINDOW:
            if right:
                yield left, right
            left = start
        right = end
    if right:
        yield left, right


def _ascii(source: str, folded: str) -> str:
    """Presidio's word boundaries fail next to underscores and in scripts without spaces, so those become spaces."""
    plain = source.isascii() and len(source) == len(folded)  # then keep the case, which wallet checksums need
    text = source if plain else re.sub(r"[^\x00-\x7f]", " ", folded).upper()
    return text if "@" in text else text.replace("_", " ")


def _analyze(check: Check, language: str, text: str) -> Iterator[tuple[int, int]]:
    recognizer = _recognizer(check.recognizer, language)
    # On a timeout Presidio logs a warning and carries on as if nothing had matched.
    logger, alarm = logging.getLogger("presidio-analyzer"), _Alarm()
    logger.setLevel(logging.WARNING)
    logger.addFilter(alarm)
    try:
        results = recognizer.analyze(text, recognizer.supported_entities, None)
    finally:
        logger.removeFilter(alarm)
    for result in results:
        start, end = result.start, result.end
        continued = (start > 1 and CONTINUED.match(text, start - 2)) or CONTINUES.match(text, end)
        if result.score >= LEAST_SCORE and not continued and check.trigger.search(text[start:end].lower()):
            yield start, end


class _Alarm(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        raise ScanTimeoutError


@cache
def _recognizer(name: str, language: str) -> Any:
    if name != "PhoneRecognizer":
        return getattr(recognizers(), name)()
    from babel.core import get_global

    region = get_global("likely_subtags").get(language, "US").rpartition("_")[2]
    return recognizers().PhoneRecognizer(supported_regions=(region,), leniency=3)
