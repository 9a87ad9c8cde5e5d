"""Find the forms of people's names: parts, inflections, initials, and names inside handles and file names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

import regex

from pii_trace.forms.context import names_someone
from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import frequency, is_given, is_ordinary, listed
from pii_trace.forms.names import Word, words_of
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import has_case, language_for, script_of
from pii_trace.forms.spellings import spellings

MOST_WORDS = 8  # of a longer mark, no name is made by joining words
JOINT = regex.compile(r"[ ._+·・=-]?| (?:[a-z]\.? )| (?:(?:van|von|de|der|den|da|del|al|el|bin) ){1,2}")
INITIALS_BEFORE = regex.compile(r"(?r)(?<![\p{L}\p{N}.'])(?:\p{L}\.[ -]?){0,2}\p{L}(?:\. ?|[ _])\Z")
INITIALS_AFTER = regex.compile(r"(?:, (?!\p{L}\.? \p{L}{2})|[ ._])\p{L}(?:\. ?\p{L}(?=\.))?(?![\p{L}\p{N}'])")


@dataclass(slots=True)
class Part:
    """One spelling that gives someone away."""

    spelled: set[str] = field(default_factory=set)
    ambiguous: bool = True  # it needs its context, or another part of the name beside it
    alone: set[str] = field(default_factory=set)  # the spellings in which it was marked by itself
    people: set[int] = field(default_factory=set)
    initials: set[str] = field(default_factory=set)  # of the other words of their names


class Hit(NamedTuple):
    start: int
    end: int
    part: Part
    sure: bool


def parts_of(people: Iterable[tuple[str, bool]], language: str) -> dict[str, Part]:
    """By folded spelling, the parts of these names. Each comes with whether it was itself marked."""
    parts: dict[str, Part] = {}
    for person, (text, marked) in enumerate(people):
        words = [word for word in words_of(text, language) if word.kind in ("name", "initial")]
        named = [word.text for word in words if word.kind == "name"]
        initials = {fold_word(form)[:1] for word in words for form in spellings(word.text, language)}
        for word in named:
            for form in spellings(word, language):
                part = parts.setdefault(fold_word(form), Part())
                part.ambiguous &= _is_ambiguous(form, word, language)
                part.spelled.add(form)
                part.people.add(person)
                part.initials |= initials if len(words) > 1 else set()
            if marked and len(words) == 1:
                parts[fold_word(word.lower())].alone.add(word)
        for joined in _joined(words, language):
            parts.setdefault(joined, Part()).ambiguous = False
    parts.pop("", None)
    return parts


def find_people(scene: Scene, matches: Iterable[tuple[int, int, Part]]) -> Iterator[tuple[int, int]]:
    """Judge each place where a part's letters occur, and join neighbours into whole names."""
    hits = sorted(filter(None, (_judge(scene, *match) for match in matches)), key=lambda hit: (hit.start, -hit.end))
    chain: list[Hit] = []
    for hit in hits:
        if chain and hit.end <= chain[-1].end and (chain[-1].sure or not hit.sure):
            continue
        if chain and not _continues(scene, chain[-1], hit):
            yield from _close(scene, chain)
            chain = []
        chain.append(hit)
    yield from _close(scene, chain)


def _is_ambiguous(form: str, word: str, language: str) -> bool:
    script = script_of(form)
    if script in ("THAI", "HIRAGANA"):
        return len(form) < 4
    if len(form) < (3 if has_case(form) else 2):
        return True
    if has_case(form):
        return is_ordinary(form, language) or (script == script_of(word) and is_ordinary(word, language))
    # Without capitals to go by, a leak is the greater risk: only clearly common words wait for a sign.
    home = language_for(form, language)
    common = frequency(form, language) >= (5.6 if is_given(form, language) else 4.3)
    return common or fold_word(form) in listed(home, "ordinary")


def _joined(words: list[Word], language: str) -> Iterator[str]:
    """Names written without a space, as in "annaberg", "aberg" and "王小明", and bare initials such as "A.B."."""
    if not 1 < len(words) <= MOST_WORDS:
        return
    yield fold_word("".join(word.text for word in words if word.kind == "name")) if not has_case(words[0].text) else ""
    ends = [words[0].text, words[-1].text]
    latin = [{fold_word(form) for form in spellings(word, language)} for word in ends]
    latin = [{form for form in forms if form.isascii()} for forms in latin]
    if script_of(ends[0]) == "LATIN":  # nobody inflects a name in a handle
        latin = [
            {form for form in forms if form[-1:] == fold_word(word)[-1:]}
            for forms, word in zip(latin, ends, strict=True)
        ]
    for firsts, seconds in permutations(latin):
        for first in firsts:
            for second in seconds:
                for joined in (first + second, first[:1] + second, first + second[:1]):
                    if (
                        len(joined) > 4
                        and not frequency(joined, language)
                        and (joined == first + second or not is_given(joined, language))
                    ):
                        yield joined
    letters = [fold_word(word.text)[0] for word in words]
    if has_case(words[0].text) and "".join(letters) not in listed(language, "abbreviations"):
        yield from (f"{gap.join(letters)}." for gap in (".", ". "))


def _judge(scene: Scene, start: int, end: int, part: Part) -> Hit | None:
    if not (scene.opens_name(start, end) and scene.closes_name(start, end)):
        return _glued(scene, start, end, part)
    if scene.in_blob(start, end):
        return None
    if scene.text[end - 1] == ".":  # initials
        inside = scene.text[start - 1 : start] == "." or scene.text[end : end + 1].isalpha()
        return Hit(start, end, part, True) if scene.shown(start, end).isupper() and not inside else None
    if not part.ambiguous and scene.language != "vi":
        return Hit(start, end, part, True)
    shown = scene.shown(start, end)
    if scene.language == "vi" and part.spelled and not shown.isascii() and shown.lower() not in part.spelled:
        return None  # its tone marks make it another word
    return Hit(start, end, part, not part.ambiguous or names_someone(scene, start, end, frozenset(part.alone)))


def _glued(scene: Scene, start: int, end: int, part: Part) -> Hit | None:
    """A distinctive name inside a longer run of letters that is no word: "drquandel", "quandelfamily"."""
    if part.ambiguous or end - start < 5 or not scene.text[start:end].isascii():
        return None
    first, last = scene.word_around(start, end)
    whole = scene.shown(first, last)
    if not (scene.is_edge(start) or scene.is_edge(end)) and end - start < 7:
        return None
    if whole.istitle() or len(whole) > 40 or frequency(whole, scene.language) or scene.in_blob(first, last):
        return None
    technical = not {scene.text[first - 1 : first], scene.text[last : last + 1]}.isdisjoint("@/\\_0123456789")
    return (
        Hit(first, last, Part(), True)
        if technical or (frequency(scene.text[start:end], "en") < 3.5 and scene.language not in ("pl", "cs"))
        else None
    )


def _continues(scene: Scene, previous: Hit, hit: Hit) -> bool:
    if hit.start < previous.end or not JOINT.fullmatch(scene.text, previous.end, hit.start):
        return False
    return previous.part is not hit.part and not previous.part.people.isdisjoint(hit.part.people)


def _close(scene: Scene, chain: list[Hit]) -> Iterator[tuple[int, int]]:
    """A chain of neighbouring parts as one name, with its initials. Two parts of one name vouch for each other."""
    if not chain:
        return
    start, end = chain[0].start, chain[-1].end
    sure = len(chain) > 1 or chain[0].sure
    if not has_case(scene.text[start:end]):
        yield from [(start, end)] if sure else []
        return
    initials, capital = chain[0].part.initials, not scene.shown(start, end).islower()
    before = INITIALS_BEFORE.match(scene.text, max(0, start - 12), start)
    after = INITIALS_AFTER.match(scene.text, end, end + 10)
    if before and _are_initials(scene, before, initials, capital) and (sure or capital):
        start, sure = before.start(), True
    elif sure and after and _are_initials(scene, after, initials, capital):
        end = after.end()
    if sure:
        yield start, end


def _are_initials(scene: Scene, match: regex.Match[str], initials: set[str], capital: bool) -> bool:
    letters = regex.findall(r"\p{L}", match[0])
    if " " not in match[0] and not capital:  # as in "a.berg"
        return letters[0] in initials
    if not scene.shown(*match.span()).isupper():
        return False
    dotted = "." in scene.text[match.start() : match.end() + match[0][-1].isalpha()]
    if letters[0] in initials:
        return dotted or not frequency(letters[0], scene.language) > 6.3  # "A" and "I" are words
    return dotted and not initials and not match[0].startswith(",") and (len(letters) > 1 or letters[0] != "i")
