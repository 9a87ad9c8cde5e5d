"""Stock Presidio as a detector, for comparison."""

from collections.abc import Iterator, Sequence
from importlib.metadata import distributions

from pii_trace.errors import UsageError
from pii_trace.records import Conversation, Detection, Detector, Label, Span

SPACY_MODEL = "en_core_web_lg"
WINDOW = 100_000  # spaCy refuses texts above a million characters, and needs about 1 GB for each 100,000
OVERRUN = 500

PRESIDIO_LABELS: dict[str, Label] = {
    "PERSON": "private_person",
    "EMAIL_ADDRESS": "private_email",
    "PHONE_NUMBER": "private_phone",
    "LOCATION": "private_address",
    "URL": "private_url",
    "IP_ADDRESS": "private_url",
    "DATE_TIME": "private_date",
    "CREDIT_CARD": "account_number",
    "CRYPTO": "account_number",
    "IBAN_CODE": "account_number",
    "UK_NHS": "account_number",
    "US_BANK_NUMBER": "account_number",
    "US_ITIN": "account_number",
    "US_SSN": "account_number",
}


def check_presidio() -> None:
    """Without its model, Presidio would download it unasked."""
    if not any(distributions(name=SPACY_MODEL)):  # the test that Presidio applies, without importing spaCy
        raise UsageError(f"presidio needs spaCy's English model. Install it: python -m spacy download {SPACY_MODEL}")


def stock_presidio() -> Detector:
    """Presidio's default analyzer in English. Whatever has no counterpart among our labels is `other_pii`."""
    check_presidio()
    from presidio_analyzer import AnalyzerEngine

    analyzer = AnalyzerEngine()

    def find(conversation: Conversation) -> Iterator[Span]:
        for index, turn in enumerate(conversation.turns):
            for offset in range(0, len(turn.text), WINDOW):
                # Each window reads on past its end, so that nothing that starts in it is cut.
                for result in analyzer.analyze(turn.text[offset : offset + WINDOW + OVERRUN], language="en"):
                    if result.start < WINDOW:
                        label = PRESIDIO_LABELS.get(result.entity_type, "other_pii")
                        yield Span(index, offset + result.start, offset + result.end, label)

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        return [
            Detection(tuple(sorted(set(find(conversation)), key=lambda span: (span.turn, span.start, span.end))))
            for conversation in conversations
        ]

    return detect
