"""A second opinion on a sample of finished records."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist

from pii_trace.config import AuditSettings
from pii_trace.llm import LLM
from pii_trace.llm.calls import Request
from pii_trace.llm.prompts import frame
from pii_trace.llm.quotes import SUBSTANCE, locate
from pii_trace.llm.replies import QUOTES, TEXT, Quote, list_of, read_json, record_of
from pii_trace.llm.windows import Excerpt, Window, ask_each, windows_of
from pii_trace.outcomes import Audit, Finding
from pii_trace.records import Conversation, Detector, Label, Released, Span, Turn, Value
from pii_trace.template import fill, make_template

Z_95 = NormalDist().inv_cdf(0.975)
SCHEMA = record_of(identifiers=QUOTES, combinations=list_of(text=TEXT, why=TEXT))


@dataclass(frozen=True, slots=True)
class Combination:
    text: str
    why: str


@dataclass(frozen=True, slots=True)
class Verdict:
    identifiers: list[Quote]
    combinations: list[Combination]


def choose_sample(keys_and_languages: Iterable[tuple[str, str]], settings: AuditSettings) -> set[str]:
    """The keys to audit: from each language its share, rounded up, so that no language goes unread.

    Keys are keyed hashes. Taking the lowest is thus a seeded draw that stays much the same as a run grows.
    """
    by_language: defaultdict[str, list[str]] = defaultdict(list)
    for key, language in keys_and_languages:
        by_language[language].append(key)
    total = sum(map(len, by_language.values()))
    wanted = max(settings.share * total, settings.minimum)
    return {
        key
        for keys in by_language.values()
        for key in heapq.nsmallest(math.ceil(round(wanted * len(keys) / total, 9)), keys)
    }


def flag_rate_interval(flagged: int, audited: int) -> tuple[float, float]:
    """Wilson's 95% interval for the share of all records that the auditor would flag."""
    if not audited:
        return 0.0, 1.0
    centre = (flagged + Z_95**2 / 2) / (audited + Z_95**2)
    margin = Z_95 * math.sqrt(flagged * (audited - flagged) / audited + Z_95**2 / 4) / (audited + Z_95**2)
    return (centre - margin if flagged else 0.0), (centre + margin if flagged < audited else 1.0)


def audit_with_detector(records: Sequence[Released], detector: Detector) -> list[Audit]:
    """Flag whatever a detector finds apart from the synthetic values."""
    detections = detector([Conversation(record.id, record.turns, record.language) for record in records])
    return [
        _failed(record, detection.failure)
        if detection.failure
        else _with_flags(record, _marked(record, detection.spans))
        for record, detection in zip(records, detections, strict=True)
    ]


def audit_with_llm(records: Sequence[Released], llm: LLM) -> list[Audit]:
    """Flag the real identifiers, and the combinations of details that single someone out, that a model sees."""

    async def ask(window: Window) -> Verdict:
        request = audit_request(llm.prompts["audit"], window)
        return await llm.ask(request, partial(read_json, kind=Verdict), window.divisible)

    async def audit(record: Released) -> Audit:
        windows = windows_of(_with_synthetic_marked(record), llm.settings.window_tokens)
        return _with_flags(record, _quoted(record, await ask_each(windows, ask)))

    return llm.map_or_fail(audit, records, lambda record, cause: _failed(record, f"{llm.name}: {cause}"))


def audit_request(prompt: str, window: Window) -> Request:
    shown = []
    for turn, start, end in window.excerpts():
        text = window.turns[turn].text
        # An edge may fall inside a synthetic value, whose rest must not look real.
        opening = "⟦" * (text.rfind("⟦", 0, start) > text.rfind("⟧", 0, start))
        closing = "⟧" * (text.rfind("⟦", 0, end) > text.rfind("⟧", 0, end))
        shown.append(({"role": window.turns[turn].role}, opening + text[start:end] + closing))
    return Request("audit", prompt, frame(shown), SCHEMA, expected_output=30)


def _failed(record: Released, cause: str) -> Audit:
    return Audit(record.id, (Finding("audit_failed", detail=cause),))


def _with_flags(record: Released, flags: Iterable[Finding]) -> Audit:
    """One flag for each text and label, at its first place."""
    first: dict[tuple[str, Label | None], Finding] = {}
    for flag in flags:
        first.setdefault((flag.text, flag.label), flag)
    return Audit(record.id, tuple(first.values()))


def _with_synthetic_marked(record: Released) -> tuple[Turn, ...]:
    """The record's own such brackets become plain ones, so that nothing real can pass for synthetic."""
    turns = tuple(replace(turn, text=turn.text.replace("⟦", "[").replace("⟧", "]")) for turn in record.turns)
    spans = tuple(Span(span.turn, span.start, span.end, span.label, span.entity_id) for span in record.spans)
    plain = Conversation(record.id, turns, spans=spans)
    return fill(make_template(plain), lambda slot: f"⟦{plain.text_of(spans[slot.mention])}⟧")[0]


def _in_record(window: Window) -> Iterator[Excerpt]:
    """A window's excerpts, with offsets that do not count the brackets around synthetic values."""

    def without_brackets(text: str, offset: int) -> int:
        return offset - text.count("⟦", 0, offset) - text.count("⟧", 0, offset)

    for turn, start, end in window.excerpts():
        text = window.turns[turn].text
        yield Excerpt(turn, without_brackets(text, start), without_brackets(text, end))


def _quoted(record: Released, verdicts: Iterable[tuple[Window, Verdict]]) -> Iterator[Finding]:
    """A quote that is nowhere in the text is flagged too: the model saw something, and a person should look."""
    synthetic = _synthetic_characters(record)
    for window, verdict in verdicts:
        find = partial(locate, turns=record.turns, excerpts=list(_in_record(window)), language=record.language)
        for quote, places in find(Value(_unmarked(found.text), found.label) for found in verdict.identifiers).items():
            real = [place for place in places if _holds_real_text(record, place, synthetic)]
            if real or (not places and SUBSTANCE.search(quote.text)):
                yield Finding("audit_flag", quote.text, quote.label, _where(real))
        reasons = {Value(_unmarked(found.text), "other_pii"): found.why for found in verdict.combinations}
        for quote, places in find(reasons).items():
            if quote.text or reasons[quote].strip():
                yield Finding("audit_flag", quote.text, None, _where(places), reasons[quote])


def _marked(record: Released, spans: Iterable[Span]) -> Iterator[Finding]:
    """A mark that touches a synthetic value is that value, with other edges."""
    synthetic = _synthetic_characters(record)
    for span in spans:
        text = record.turns[span.turn].text[span.start : span.end]
        if SUBSTANCE.search(text) and not any(synthetic[span.turn][span.start : span.end]):
            yield Finding("audit_flag", text, span.label, _where([span]))


def _holds_real_text(record: Released, span: Span, synthetic: Sequence[bytearray]) -> bool:
    """Unlike a detector, the model was shown the values' edges: what it quotes beyond them, it means."""
    letters = SUBSTANCE.finditer(record.turns[span.turn].text, span.start, span.end)
    return not all(synthetic[span.turn][letter.start()] for letter in letters)


def _synthetic_characters(record: Released) -> list[bytearray]:
    marks = [bytearray(len(turn.text)) for turn in record.turns]
    for span in record.spans:
        marks[span.turn][span.start : span.end] = b"\1" * (span.end - span.start)
    return marks


def _unmarked(quote: str) -> str:
    return quote.replace("⟦", "").replace("⟧", "").strip()


def _where(places: Sequence[Span]) -> tuple[int, int, int] | None:
    return (places[0].turn, places[0].start, places[0].end) if places else None
