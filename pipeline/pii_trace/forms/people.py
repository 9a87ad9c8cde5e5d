"""Judge each place where part of a name occurs, and join neighbouring parts and initials into whole names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex

from pii_trace.forms.context import is_addressed, is_in_compound, is_in_date, names_someone
from pii_trace.forms.inflection import CASES
from pii_trace.forms.lexicon import frequency, is_listed_name, is_ordinary
from pii_trace.forms.near_misses import NearNames
from pii_trace.forms.needles import Needles
from pii_trace.forms.online import email_around
from pii_trace.forms.parts import Part
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import has_case, splits_word

JOINT = regex.compile(r"[ ._+·・=-]?| \p{Lu}\.? ")
INITIALS_BEFORE = regex.compile(r"(?r)(?<![\p{L}\p{N}.'])(?:\p{L}\.[ -]?){0,2}\p{L}(?:\. ?|[ _])\Z")
INITIALS_AFTER = regex.compile(
    r"(?:, (?!\p{L}\.? \p{L}{2})|[ ._])\p{L}(?:\. ?\p{L}(?=\.))?(?![\p{L}\p{N}']|[ -]\p{L}[ -]\p{L}\b)"
)
INTO_HANDLE, OUT_OF_HANDLE = re.compile("[._@][a-z]"), re.compile("[a-z][_@]")
LONG_RUN = regex.compile(r"\p{L}{40}")
WORD = re.compile(r"[^\W\d_]{3,}")
ANY_WORD = 1.0
RARE_WORD = 4.0  # "Kat" and "Micheal" are frequent enough to be listed, but rarer than this
ONE_LETTER_WORD = 6.3  # the frequency of "a", "I" and "в"


class Hit(NamedTuple):
    start: int
    end: int
    part: Part
    sure: bool


def find_people(
    scene: Scene, matches: Iterable[tuple[int, int, Part]], parts: Mapping[str, Part], near: NearNames
) -> Iterator[tuple[int, int]]:
    """The names among the `matches` of some of `parts`, and among the words that come near one."""
    judged = [*(_judge(scene, *match) for match in matches), *_near_misses(scene, parts, near)]
    hits = sorted(filter(None, judged), key=lambda hit: (hit.start, -hit.end))
    chain: list[Hit] = []
    for hit in hits:
        if chain and hit.end <= chain[-1].end and (chain[-1].sure or not hit.sure):
            continue
        if chain and not _continues(scene, chain, hit):
            yield from _close(scene, chain)
            chain = []
        chain.append(hit)
    if chain:
        yield from _close(scene, chain)


def _judge(scene: Scene, start: int, end: int, part: Part) -> Hit | None:
    if not (scene.opens_name(start, end) and scene.closes_name(start, end)):
        return _glued(scene, start, end, part)
    if scene.in_blob(start, end) or is_in_date(scene, start, end):
        return None
    if scene.text[end - 1] == ".":  # initials
        inside = scene.text[start - 1 : start] == "." or scene.text[end : end + 1].isalpha()
        return Hit(start, end, part, True) if scene.shown(start, end).isupper() and not inside else None
    if not part.ambiguous:
        return Hit(start, end, part, True)
    shown = scene.shown(start, end)
    if scene.language == "vi" and not shown.isascii() and shown.lower() not in part.spelled:
        return None  # its tone marks make it another word
    if not part.written and is_in_compound(scene, start, end) and not is_addressed(scene, start, end):
        return Hit(start, end, part, False)
    return Hit(start, end, part, _opens_email(scene, start, end) or names_someone(scene, start, end, part.alone))


def _near_misses(scene: Scene, parts: Mapping[str, Part], near: NearNames) -> Iterator[Hit]:
    """Misspelled and shortened names. What may be another name or a word needs a greeting, or the rest of the name."""
    if not parts:
        return
    words = [word for word in near.may_be_near(_distinct_words(scene.text)) if word not in parts]
    language = scene.language
    meant = {
        word: name
        for word in words
        if (name := near.misspelled_as(word) or near.clipped_to(word)) and not _is_word(word, language, RARE_WORD)
    }
    for start, end, name in Needles(meant).find(scene.text):
        if splits_word(scene.text, start) or splits_word(scene.text, end):
            continue
        shown = scene.shown(start, end)
        is_word = _is_word(shown, language, RARE_WORD if shown.istitle() else ANY_WORD)
        if is_word or scene.in_blob(start, end) or is_in_date(scene, start, end):
            continue
        # Rare words lie around a common name: "Carted" is no slip for "Carter". In German they have capitals, too.
        is_rare_name = language != "de" and not parts[name].ambiguous and frequency(name, language) < RARE_WORD
        is_unknown = not (is_listed_name(shown, language) or frequency(shown, language))
        is_slip = is_rare_name and is_unknown and near.misspelled_as(scene.text[start:end]) is not None
        sure = is_slip and (_opens_email(scene, start, end) or names_someone(scene, start, end, ()))
        yield Hit(start, end, parts[name], sure or is_addressed(scene, start, end))


def _is_word(text: str, language: str, least_frequency: float) -> bool:
    if is_listed_name(text, language):
        return is_ordinary(text, language)
    return frequency(text, language) >= least_frequency


@lru_cache(maxsize=4)  # each round of spreading reads the same text
def _distinct_words(text: str) -> set[str]:
    return set(WORD.findall(text))


def _glued(scene: Scene, start: int, end: int, part: Part) -> Hit | None:
    """A distinctive name inside a longer run of letters that is no word: "drquandel", "quandelfamily"."""
    if end - start < 4 or not scene.text[start:end].isascii():
        return None
    if end - start < 7 and not (scene.is_edge(start) or scene.is_edge(end)):
        return None
    if LONG_RUN.match(scene.text, end) or LONG_RUN.match(scene.text, max(0, start - 40)):
        return None
    first, last = scene.word_around(start, end)
    whole = scene.shown(first, last)
    if whole.istitle() or frequency(whole, scene.language) or scene.in_blob(first, last):
        return None
    if _opens_email(scene, start, end) or scene.text[first - 1 : first] in ("@", "#"):
        return Hit(first, last, Part(), True)
    technical = not {scene.text[first - 1 : first], scene.text[last : last + 1]}.isdisjoint("/\\_0123456789")
    rare = not frequency(scene.text[start:end], scene.language) and scene.language not in CASES
    return Hit(first, last, Part(), True) if end - start > 4 and not part.ambiguous and (technical or rare) else None


def _opens_email(scene: Scene, start: int, end: int) -> bool:
    email = email_around(scene, start, end)
    return bool(email and "@" in scene.text[end : email[1]])


def _continues(scene: Scene, chain: list[Hit], hit: Hit) -> bool:
    last = chain[-1]
    if not 0 <= hit.start - last.end < 5 or any(hit.part is other.part for other in chain) or len(chain) > 5:
        return False
    gap = scene.shown(last.end, hit.start) if hit.start > last.end else ""
    if not JOINT.fullmatch(gap) or not hit.part.people.intersection(*(other.part.people for other in chain)):
        return False
    if " " not in gap:
        return True
    if not (last.sure and hit.sure) and len({scene.shown(each.start, each.end).islower() for each in (last, hit)}) > 1:
        return False
    # A name in running text does not run on into an address or a handle.
    tail, head = scene.text[hit.end : hit.end + 2], scene.text[max(0, last.start - 2) : last.start]
    return not INTO_HANDLE.match(tail) and not OUT_OF_HANDLE.match(head)


def _close(scene: Scene, chain: list[Hit]) -> Iterator[tuple[int, int]]:
    """A chain of neighbouring parts as one name, with its initials. Two parts of one name vouch for each other."""
    start, end = chain[0].start, chain[-1].end
    sure = len(chain) > 1 or chain[0].sure
    if has_case(scene.text[start:end]):
        initials, capital = chain[0].part.initials, not scene.shown(start, end).islower()
        before = INITIALS_BEFORE.match(scene.text, max(0, start - 12), start)
        after = INITIALS_AFTER.match(scene.text, end, end + 10)
        if before and (sure or capital) and _are_initials(scene, before, initials, capital):
            start, sure = before.start(), True
        elif after and sure and _are_initials(scene, after, initials, capital):
            end = after.end()
    if sure:
        yield start, end


def _are_initials(scene: Scene, match: regex.Match[str], initials: set[str], capital: bool) -> bool:
    letters = list(filter(str.isalpha, match[0]))
    if not capital:  # as in "a.berg"
        return " " not in match[0] and letters[0] in initials
    if not scene.shown(*match.span()).isupper():
        return False
    dotted = "." in scene.text[match.start() : match.end() + match[0][-1].isalpha()]
    if letters[0] in initials:
        return dotted or frequency(letters[0], scene.language) < ONE_LETTER_WORD
    # Beside a name of which nothing else is known, any dotted capital but the pronoun is its initial.
    return dotted and not initials and not match[0].startswith(",") and letters != ["i"]
