"""Judge the new wording of one passage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import py3langid
import regex

from pii_trace.annotate import rules
from pii_trace.forms.folding import fold
from pii_trace.forms.lexicon import is_given, is_ordinary, is_popular
from pii_trace.paraphrase.masking import LOOKALIKE, PLACEHOLDER
from pii_trace.paraphrase.passages import Passage
from pii_trace.paraphrase.wording import Gram, Wording, share_kept, wording_of
from pii_trace.records import Turn

MOST_WORDING_KEPT = 0.75
LANGUAGE_MARGIN = 20  # log-odds by which another language must lead; on short texts the first guess is often wrong
NUMBER = regex.compile(r"\d++(?:[,.'\u00a0\u202f]\d{3}(?!\d))*+")
SPEAKER = regex.compile(r"</?turn-\w{8}|^\W*+(?:user|assistant|system|tool)\W?:", regex.IGNORECASE)
SPACED_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"
GLUED = regex.compile(
    rf"(?<={SPACED_LETTER})\[(?!KEEP)[A-Z]++[\d_]++"
    rf"|(?<=\[)(?!PERSON|KEEP)[A-Z]++[\d_]++\](?={SPACED_LETTER})"  # a name may take an ending
)
CAPITALISED = regex.compile(r"(?P<in_sentence>(?<=[\p{L},][ ]))?\b(?P<word>\p{Lu}\p{Ll}{2,}+)\b")


class Flaw(NamedTuple):
    cause: str  # for the review queue
    advice: str  # for the model


@dataclass(frozen=True)
class Original:
    """The conversation that new wording is held against.

    It is read only once a reply has come: its words take much memory, and a batch waits for thousands at once.
    """

    passages: Sequence[Passage]
    language: str

    @cached_property
    def wordings(self) -> list[Wording]:
        return [wording_of(PLACEHOLDER.sub(" ", passage.text)) for passage in self.passages]

    @cached_property
    def vocabulary(self) -> set[str]:
        return {word for wording in self.wordings for word in wording.words}

    @cached_property
    def grams(self) -> set[Gram]:
        return {gram for wording in self.wordings for gram in wording.grams}


def flaw_of(passage: Passage, new: str, original: Original) -> Flaw | None:
    """The first thing wrong with `new` as a rewording of the passage."""
    return next(_flaws(passage, new, original), None)


def _flaws(passage: Passage, new: str, original: Original) -> Iterator[Flaw]:
    old = passage.text
    if not new.strip():
        yield Flaw("turn left out", "This turn was missing from your last reply.")
    yield from _placeholder_flaws(old, new)

    old_prose, new_prose = PLACEHOLDER.sub(" ", old), PLACEHOLDER.sub(" ", new)
    old_numbers, new_numbers = _numbers(old_prose), _numbers(new_prose)
    if old_numbers - new_numbers or any(len(number) > 2 for number in new_numbers - old_numbers):
        yield Flaw("changed numbers", "Keep every number in the same digits, and add none.")
    if _other_language(old_prose, new_prose, original.language):
        yield Flaw("changed language", "Write in the same language as the turn.")

    before, after = original.wordings[passage.index], wording_of(new_prose)
    similar_length = 0.4 * before.length - 1 <= after.length <= 2 * before.length + 6
    if not similar_length or (SPEAKER.search(new) and not SPEAKER.search(old)):
        yield Flaw("not a rewording", "Say the same thing as the same speaker, at the same length. Do not answer it.")
    if _belongs_to_a_neighbour(after, passage.index, original):
        yield Flaw("wrong turn", "You put another turn's text here. Reword the turn that has this id.")
    if _is_copied(before, after, original):
        yield Flaw("wording unchanged", "You copied this turn. Use other words and another sentence structure.")
    if _adds_identifier(old_prose, Turn(passage.role, new_prose), original.language) or _adds_name(new_prose, original):
        yield Flaw("new identifier", "You added a name or another identifier. Add nothing.")


def _placeholder_flaws(old: str, new: str) -> Iterator[Flaw]:
    had, has = (Counter(match["name"] for match in PLACEHOLDER.finditer(text)) for text in (old, new))
    wanted = ", ".join(f"[{name}]" for name in had) or "none"
    if had.keys() - has.keys():
        yield Flaw("dropped placeholder", f"You left out a placeholder. This turn needs: {wanted}.")
    repeated_keep = any(count > 1 and name.startswith("KEEP") for name, count in has.items())
    if has.keys() - had.keys() or repeated_keep or LOOKALIKE.search(PLACEHOLDER.sub(" ", new)):
        yield Flaw("invented placeholder", f"You added a placeholder. This turn has only: {wanted}.")
    if set(GLUED.findall(new, overlapped=True)) - set(GLUED.findall(old, overlapped=True)):
        yield Flaw("placeholder inside a word", "Put a space between each placeholder and the words around it.")


def _numbers(text: str) -> set[str]:
    """Without their grouping or leading zeros, and in any script's digits."""
    return {regex.sub(r"\D", "", number).lstrip("0") for number in NUMBER.findall(fold(text, escapes=False).text)}


def _other_language(old: str, new: str, language: str) -> bool:
    """Whether the new text is clearly in another language. Where the old one is in doubt, the conversation's counts."""
    before, after = dict(py3langid.rank(old)), dict(py3langid.rank(new))
    first = max(before, key=before.__getitem__)
    likely = [code for code in (first, language) if code in before and before[first] - before[code] < LANGUAGE_MARGIN]
    guess = max(after, key=after.__getitem__)
    return all(after[guess] - after[code] > LANGUAGE_MARGIN for code in likely)


def _belongs_to_a_neighbour(new: Wording, index: int, original: Original) -> bool:
    """Models swap and shift turns, which would put words into the other speaker's mouth."""
    words = set(new.words)

    def likeness(other: Wording) -> float:
        return len(words.intersection(other.words)) / len(words.union(other.words))

    nearest = max(map(likeness, original.wordings[max(index - 1, 0) : index + 2]))
    return nearest > max(0.5, 1.5 * likeness(original.wordings[index]))


def _is_copied(old: Wording, new: Wording, original: Original) -> bool:
    """Most of the old text is still there, or most of the new one comes from somewhere in the conversation."""
    shares = share_kept(old.grams, new.grams), share_kept(new.grams, original.grams)
    return old.words == new.words or any(share and share > MOST_WORDING_KEPT for share in shares)


def _adds_identifier(old: str, new: Turn, language: str) -> bool:
    return any(new.text[span.start : span.end] not in old for span in rules.find([new], language))


def _adds_name(new: str, original: Original) -> bool:
    """A model that wants a name makes up a common one, which would stand in the release with no label."""
    for match in CAPITALISED.finditer(new):
        word = match["word"]
        if word.casefold() not in original.vocabulary:
            # Any word may open a sentence with a capital, so only the usual names count there.
            is_name = is_popular if match["in_sentence"] is None else is_given
            if is_name(word, original.language) and not is_ordinary(word, original.language):
                return True
    return False
