"""Judge the new wording of one passage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import py3langid
import regex

from pii_trace.annotate import rules
from pii_trace.forms.folding import fold
from pii_trace.forms.lexicon import is_given, is_ordinary
from pii_trace.paraphrase.masking import LOOKALIKE, PLACEHOLDER
from pii_trace.paraphrase.passages import Passage
from pii_trace.paraphrase.wording import count_words, grams_of, share_kept, words_of
from pii_trace.records import Turn

MOST_WORDING_KEPT = 0.75
LANGUAGE_MARGIN = 20  # log-odds by which another language must lead; on short texts the first guess is often wrong
NUMBER = regex.compile(r"\d++(?:[,.'\u00a0\u202f]\d{3}(?!\d))*+")
SPEAKER = regex.compile(r"</?turn-\w{8}|^\W*+(?:user|assistant|system|tool)\W?:", regex.IGNORECASE)
GLUED = regex.compile(r"\[(?!PERSON|KEEP)[A-Z]++[\d_]++\][\p{Latin}\p{Cyrillic}\p{Greek}\d]")
CAPITALISED = regex.compile(r"(?<=[\p{L},][ ])\p{Lu}\p{Ll}{2,}+")


class Flaw(NamedTuple):
    cause: str  # for the review queue
    advice: str  # for the model


class Original:
    """The conversation that new wording is held against."""

    def __init__(self, passages: Sequence[Passage], language: str) -> None:
        self.language = language
        prose = [PLACEHOLDER.sub(" ", passage.text) for passage in passages]
        self.words = [frozenset(words_of(text)) for text in prose]  # by passage
        self.vocabulary = frozenset[str]().union(*self.words)
        self.grams = grams_of(prose)


def flaw_of(passage: Passage, new: str, original: Original) -> Flaw | None:
    """The first thing wrong with `new` as a rewording of the passage."""
    return next(_flaws(passage, new, original), None)


def _flaws(passage: Passage, new: str, original: Original) -> Iterator[Flaw]:
    old, language = passage.text, original.language
    if not new.strip():
        yield Flaw("turn left out", "This turn was missing from your last reply.")
    had, has = (Counter(match["name"] for match in PLACEHOLDER.finditer(text)) for text in (old, new))
    old_prose, new_prose = PLACEHOLDER.sub(" ", old), PLACEHOLDER.sub(" ", new)
    wanted = ", ".join(f"[{name}]" for name in had) or "none"
    if had.keys() - has.keys():
        yield Flaw("dropped placeholder", f"You left out a placeholder. This turn needs: {wanted}.")
    repeated_keep = any(count > 1 and name.startswith("KEEP") for name, count in has.items())
    if has.keys() - had.keys() or repeated_keep or LOOKALIKE.search(new_prose):
        yield Flaw("invented placeholder", f"You added a placeholder. This turn has only: {wanted}.")
    if GLUED.search(new) and not GLUED.search(old):
        yield Flaw("placeholder inside a word", "Put a space after each placeholder.")

    old_numbers, new_numbers = _numbers(old_prose), _numbers(new_prose)
    if old_numbers - new_numbers or any(len(number) > 2 for number in new_numbers - old_numbers):
        yield Flaw("changed numbers", "Keep every number in the same digits, and add none.")
    if _other_language(old_prose, new_prose, language):
        yield Flaw("changed language", "Write in the same language as the turn.")
    length, new_length = count_words(old_prose), count_words(new_prose)
    if not 0.4 * length - 1 <= new_length <= 2 * length + 6 or (SPEAKER.search(new) and not SPEAKER.search(old)):
        yield Flaw("not a rewording", "Say the same thing as the same speaker, at the same length. Do not answer it.")
    if _belongs_to_a_neighbour(new_prose, passage.index, original):
        yield Flaw("wrong turn", "You put another turn's text here. Reword the turn that has this id.")
    if _is_copied(old_prose, new_prose, original):
        yield Flaw("wording unchanged", "You copied this turn. Use other words and another sentence structure.")
    if _adds_identifier(old_prose, new_prose, passage, original):
        yield Flaw("new identifier", "You added a name or another identifier. Add nothing.")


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


def _belongs_to_a_neighbour(new: str, index: int, original: Original) -> bool:
    """Models swap and shift turns, which would put words into the other speaker's mouth."""
    words = frozenset(words_of(new))

    def likeness(other: frozenset[str]) -> float:
        return len(words & other) / len(words | other)

    nearest = max(map(likeness, original.words[max(index - 1, 0) : index + 2]))
    return nearest > max(0.5, 1.5 * likeness(original.words[index]))


def _is_copied(old: str, new: str, original: Original) -> bool:
    """Most of the old text is still there, or most of the new one comes from somewhere in the conversation."""
    grams = grams_of([new])
    return (
        words_of(old) == words_of(new)
        or (share_kept([old], [new]) or 0) > MOST_WORDING_KEPT
        or len(grams & original.grams) > MOST_WORDING_KEPT * len(grams)
    )


def _adds_identifier(old: str, new: str, passage: Passage, original: Original) -> bool:
    language = original.language
    found = rules.find([Turn(passage.role, new)], language)
    if any(new[span.start : span.end] not in old for span in found):
        return True
    # A model that wants a name makes up a common one, which would stand in the release with no label.
    added = (word for word in CAPITALISED.findall(new) if word.casefold() not in original.vocabulary)
    return any(is_given(word, language) and not is_ordinary(word, language) for word in added)
