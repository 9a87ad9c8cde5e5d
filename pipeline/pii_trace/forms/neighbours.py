"""Find more of a name in the words beside it, though nobody marked them."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from pii_trace.forms.edges import LONGEST_NAME
from pii_trace.forms.inflection import lemmas_of
from pii_trace.forms.lexicon import frequency, is_given, is_ordinary, is_surname, listed
from pii_trace.forms.names import name_words
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import language_for, script_of
from pii_trace.records import Span, Turn

LATIN_IN_BRACKETS = regex.compile(
    r" ?[(（]((?:[\p{Lu}&&\p{Latin}][\p{Latin}'-]++|al-\p{Latin}++)(?: [\p{Latin}'.-]++){1,3})[)）]", regex.V1
)
KANA_IN_BRACKETS = regex.compile(
    r"\s?[(（](\p{Hiragana}{4,12}|[\p{Hiragana}\p{Katakana}ー]{1,8}[\s・][\p{Hiragana}\p{Katakana}ー]{1,8})[)）]"
)
UNCOMMON = 4.1  # rarer than weekdays, countries and large companies


def whole_name(span: Span, turn: Turn, language: str) -> Iterator[Span]:
    """A span widened over what can only be more of its name, and its spelling in brackets if that follows."""
    if span.label != "private_person":
        yield span
        return
    marked = turn.text[span.start : span.end]
    if script_of(marked) != "LATIN" and (latin := LATIN_IN_BRACKETS.match(turn.text, span.end)):
        words = name_words(latin[1], "en")
        if len(name_words(marked, language)) > 1 and any(
            is_given(word, "en") or not frequency(word, "en") for word in words
        ):
            yield Span(span.turn, *latin.span(1), span.label)
    if script_of(marked) == "CJK" and language == "ja" and (kana := KANA_IN_BRACKETS.match(turn.text, span.end)):
        yield Span(span.turn, *kana.span(1), span.label)
    if marked[0].isupper() and not marked.isupper() and marked.count(" ") < LONGEST_NAME - 1:
        scene = Scene.of(turn.text, language)
        start, end = scene.folded.covering(span.start, span.end)
        previous, gap = scene.before(start)
        if gap in (" ", "-") and _is_name(scene, start - 1 - len(previous), start - 1, marked, leading=True):
            start -= 1 + len(previous)
        gap, following = scene.after(end)
        if gap in (" ", "-") and _is_name(scene, end + 1, end + 1 + len(following), marked, leading=False):
            end += 1 + len(following)
        elif " " not in marked:
            end = _after_particles(scene, end)
        first, last = scene.folded.source(start, end)
        span = replace(span, start=min(first, span.start), end=max(last, span.end))
    yield span


def _after_particles(scene: Scene, end: int) -> int:
    """The end of a surname like "van 't Hof" that follows, or else `end`. One "van" or "de" may just mean "from"."""
    cursor, count = end, 0
    while True:
        gap, word = scene.after(cursor)
        if gap not in (" ", " '") or not word or count > 3:
            return end
        cursor += len(gap) + len(word)
        if word not in listed(scene.language, "particles"):
            shown = scene.shown(cursor - len(word), cursor)
            surname = count > 1 if scene.language in ("nl", "de", "en") else False
            return cursor if count and shown.istitle() and (surname or is_surname(shown, scene.language)) else end
        count += 1


def _is_name(scene: Scene, start: int, end: int, beside: str, leading: bool) -> bool:
    word = scene.shown(start, end) if end - start > 2 else ""
    if not (word.istitle() and word.isalpha()) or script_of(word) != script_of(beside):
        return False
    language = language_for(word, scene.language)
    if scene.text[start:end] in listed(language, "male", "female", "titles", "cues", "months", "generic"):
        return False
    given, surname = _known_as(word, language)
    beside_given, beside_surname = _known_as(beside, language)
    lone, opens_sentence = " " not in beside, scene.before(start)[1] != " "
    if leading and not lone and (opens_sentence or _known_as(beside.split()[0], language)[0]):
        return False
    if not leading and not all(_known_as(part, language)[0] for part in beside.split()[1:]):  # it has its surname
        return False
    if given or (surname and not leading):
        return not is_ordinary(word, language) or (
            lone and not opens_sentence and (not beside_given if leading else beside_given)
        )
    # An unknown word completes a lone name, except in German, where it may be any noun.
    if not lone or language == "de" or (beside_given if leading else beside_surname and not beside_given):
        return False
    return not opens_sentence and frequency(word, language) < UNCOMMON


def _known_as(word: str, language: str) -> tuple[bool, bool]:
    """Whether a word, in any case, is a known given name, and whether a known surname."""
    lemmas = {word, *(reading.lemma for reading in lemmas_of(word, language))}
    return any(is_given(lemma, language) for lemma in lemmas), any(is_surname(lemma, language) for lemma in lemmas)
