"""Cut masked turns into passages, and put as many of them into one request as fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex

from pii_trace.forms.inflection import CASES
from pii_trace.llm.calls import Request, count_tokens
from pii_trace.llm.prompts import frame
from pii_trace.llm.replies import TEXT, record_of
from pii_trace.paraphrase.masking import PLACEHOLDER, Masked
from pii_trace.paraphrase.wording import count_words
from pii_trace.records import Role

PASSAGE_TOKENS = 600  # a longer turn goes in several passages, so that one slip does not cost all of it
MOST_PASSAGES = 60
FEWEST_WORDS = 4  # in one line; "Yes, thank you" has no other wording worth asking for
CONTEXT_CHARACTERS = 300
# Where to cut, best first. Only text with no placeholder in reach gets as far as the last.
BREAKS = [
    regex.compile(pattern, regex.REVERSE)
    for pattern in (r"\n\n", r"\n", r"[.!?]\s|[。！？]", r"\s|\]", r"[^\[\]A-Z\d_]", r".")
]


@dataclass(frozen=True, slots=True)
class Passage:
    index: int
    turn: int
    role: Role
    text: str

    @property
    def has_prose(self) -> bool:
        return any(count_words(line) >= FEWEST_WORDS for line in PLACEHOLDER.sub(" ", self.text).splitlines())


def passages_of(masked: Masked, window_tokens: int) -> list[Passage]:
    """Each turn's passages, which joined give the turn again."""
    passages: list[Passage] = []
    for index, (turn, text) in enumerate(zip(masked.source.turns, masked.texts, strict=True)):
        for part in _cut(text, min(PASSAGE_TOKENS, window_tokens) * len(text) // count_tokens(text)):
            passages.append(Passage(len(passages), index, turn.role, part))
    return passages


def groups_of(passages: Sequence[Passage], window_tokens: int) -> list[list[Passage]]:
    """The passages to rewrite, in groups of one call each."""
    groups: list[list[Passage]] = []
    room = 0
    for passage in (passage for passage in passages if passage.has_prose):
        tokens = count_tokens(passage.text)
        if tokens > room or len(groups[-1]) == MOST_PASSAGES:
            groups.append([])
            room = window_tokens
        groups[-1].append(passage)
        room -= tokens
    return groups


def ids_of(group: Sequence[Passage]) -> dict[str, Passage]:
    """Numbered from 1 in each request, so that requests share a few schemas, which vendors compile only once."""
    return {f"t{number}": passage for number, passage in enumerate(group, 1)}


def paraphrase_request(
    prompt: str, group: Sequence[Passage], passages: Sequence[Passage], language: str, advice: Mapping[int, str]
) -> Request:
    """Ask for a group's new wording, with the neighbours of its passages as context."""
    ids = {passage.index: id for id, passage in ids_of(group).items()}
    near = sorted({index + step for index in ids for step in (-1, 0, 1) if 0 <= index + step < len(passages)})
    shown = []
    for passage in (passages[index] for index in near):
        text = passage.text.strip()
        if passage.index in ids:
            shown.append(({"role": passage.role, "id": ids[passage.index]}, text))
        elif count_words(PLACEHOLDER.sub("", text)):
            shown.append(({"role": passage.role}, next(_cut(text, CONTEXT_CHARACTERS))))
    notes = [f"{id}: {advice[index]}" for index, id in ids.items() if index in advice]
    if language in CASES and any("[PERSON" in passage.text for passage in group):
        notes.append(
            "Names decline in this language. Give each PERSON placeholder the case that your sentence needs, "
            f"as in [PERSON_1:{CASES[language][-1]}]. The cases: {', '.join(CASES[language])}."
        )
    return Request(
        "paraphrase",
        prompt,
        "\n\n".join([frame(shown), *notes]),
        record_of(**dict.fromkeys(ids.values(), TEXT)),
        expected_output=sum(round(1.1 * count_tokens(passage.text)) + 6 for passage in group),
    )


def _cut(text: str, most: int) -> Iterator[str]:
    start = 0
    while len(text) - start > most:
        found = (pattern.search(text, start + most // 3, start + most) for pattern in BREAKS)
        end = next(match.end() for match in found if match)
        yield text[start:end]
        start = end
    yield text[start:]
