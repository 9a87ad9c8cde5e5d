"""Tell from its surroundings whether a word that is both a name and an everyday word names someone."""

import re
from collections.abc import Collection

from pii_trace.forms.lexicon import VERY_FREQUENT, frequency, is_given, is_listed_name, is_popular, listed
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import UNSPACED, has_case, language_for, letter_script

SENTENCE_END = re.compile(r"[.!?\n]")
DAY_BEFORE = re.compile(r"\b\d\d?\.?[ -]\Z")
YEAR_AFTER = re.compile(r"\.?[ -](?:19|20)\d\d\b")
DAY_AND_YEAR_AFTER = re.compile(r"\.? \d\d?(?:st|nd|rd|th|,? (?:19|20)\d\d)\b")
CONJUNCTIONS = ("and", "und", "et", "en", "i", "e", "y", "и", "і", "та", "και")  # listed as titles, for "Mr and Mrs"
COMMON = 4.9  # "young", "page" and "power", but not "baker"
MODAL_FREQUENCY = 5.9  # words as frequent as "will" and "may" are never taken for a name without a sign


def names_someone(scene: Scene, start: int, end: int, marked_as: Collection[str]) -> bool:
    """`marked_as` holds the spellings in which the word was marked all by itself."""
    shown = scene.shown(start, end)
    language = language_for(shown, scene.language)
    if not has_case(shown):
        return _names_without_case(scene, start, end, language, alone=bool(marked_as))
    previous, gap_before = scene.before(start)
    gap_after, following = scene.after(end)
    if gap_before.endswith(("<", "</")) and not shown.istitle():  # a tag
        return False
    if _is_cued(scene, start, language, ("male", "female", "titles")) and previous not in CONJUNCTIONS:
        return shown[0].isupper() or previous in listed(language, "male", "female")
    led = gap_before == " " and previous in listed(language, "leaders")
    followed = gap_after == " " and following in listed(language, "followers")
    in_field = previous in listed(language, "fields") and (":" in gap_before or "=" in gap_before) and gap_after != " "
    if in_field or (gap_after == " " and following in listed(language, "doings") and not led):
        return True
    zipf = frequency(shown, language)
    if shown.islower() or (shown.isupper() and _is_shouted(scene, start, end)):
        if _is_cued(scene, start, language, ("cues",)) and not (followed and zipf >= MODAL_FREQUENCY):
            return zipf < MODAL_FREQUENCY or gap_after != " " or gap_before == " " or not following
        if gap_after == "_" or not scene.is_edge(end):  # as in "mark_as_read" and "full marks"
            return False
        return gap_before.endswith("@") or (shown in marked_as and zipf < MODAL_FREQUENCY and not led and not followed)
    if _is_month(scene, start, end, language):
        return False
    opens_sentence = bool(SENTENCE_END.search(gap_before)) or start == len(gap_before)
    given = is_popular(shown, language)
    if gap_after == " " and following[:1].isdigit() and scene.text[start:end] in listed(language, "numbered"):
        return False
    # Identifiers in code: "MAX_SIZE" and "LoginPage".
    if (shown.isupper() and gap_after == "_" and given) or (not given and scene.text[start - 1 : start].isalpha()):
        return False
    if not opens_sentence:
        # German nouns have capitals too. "The Baker account" is somebody's, but "the Grace Period" is not.
        return not (led and (language == "de" or (given and scene.language == "en" and previous in ("the", "your"))))
    if gap_after != " ":
        return True
    if scene.text[start:end] in listed(language, "modals"):
        ending = SENTENCE_END.search(scene.text, end, end + 300)
        return not followed and not (ending and ending[0] == "?")
    if language == "en" and not given and not marked_as and zipf >= COMMON and scene.shown(end, end + 2).islower():
        # A bare surname seldom opens a sentence, and then a verb follows: "Young is out", but "Young people".
        return following in listed(language, "predicates") or following.endswith(("ed", "ly"))
    return not followed and (zipf < VERY_FREQUENT or shown in marked_as)


def is_addressed(scene: Scene, start: int, end: int) -> bool:
    """Whether a word follows a title, a greeting or another cue after which only a name is likely."""
    language = language_for(scene.text[start:end], scene.language)
    if scene.before(start)[0] in (*CONJUNCTIONS, *listed(language, "weak_cues")):
        return False
    return _is_cued(scene, start, language, ("male", "female", "titles", "cues"))


def is_in_compound(scene: Scene, start: int, end: int) -> bool:
    """Whether a word is half of a term or a heading, as in "X-Ray" and "Bill Summary", but not "call Bill Monday"."""
    previous, gap_before = scene.before(start)
    gap_after, following = scene.after(end)
    if gap_before == "-":
        other = scene.shown(start - 1 - len(previous), start - 1)
    elif gap_after == "-" or (gap_after == " " and gap_before != " " and len(following) > 1):
        other = scene.shown(end + 1, end + 1 + len(following))
    else:
        return False
    return other.istitle() and frequency(other, scene.language) > 0 and not is_listed_name(other, scene.language)


def is_in_date(scene: Scene, start: int, end: int) -> bool:
    """Whether a name that is no everyday word is the month of a full date, as in "5 Jan 2024"."""
    if scene.text[start:end] not in listed(scene.language, "months"):
        return False
    day_before = DAY_BEFORE.search(scene.text, max(0, start - 5), start)
    return bool((YEAR_AFTER if day_before else DAY_AND_YEAR_AFTER).match(scene.text, end))


def _names_without_case(scene: Scene, start: int, end: int, language: str, alone: bool) -> bool:
    text, script = scene.text, letter_script(scene.text[start])
    after = end + text.startswith(" ", end)
    if text.startswith(tuple(listed(language, "honorifics")), after):
        return True
    if script in UNSPACED:
        if text.endswith(tuple(listed(language, "male", "female", "titles", "cues")), 0, start):
            return letter_script(text[start - 1]) == script or script == "THAI"
        apart = script not in (letter_script(text[start - 1 : start]), letter_script(text[end : end + 1]))
        return alone and (apart or (script == "CJK" and end - start > 1))
    if _is_cued(scene, start, language, ("male", "female", "titles", "cues")) and end - start > 1:
        return True
    if end - start == 1:
        return alone and scene.is_edge(end) and scene.after(end)[0] != " "
    # Nothing but its meaning tells "أمل" the given name from "hope", and a leak is the greater risk.
    shown = scene.shown(start, end)
    limit = MODAL_FREQUENCY + 0.4 if alone else VERY_FREQUENT if is_given(shown, language) else 0
    return frequency(shown, language) < limit


def _is_cued(scene: Scene, start: int, language: str, kinds: tuple[str, ...]) -> bool:
    previous, gap = scene.before(start)
    if previous in ("is", "was", "ist", "es", "est") and "cues" in kinds:  # "my name is"
        previous = scene.before(start - len(gap) - len(previous))[0]
    ends_sentence = SENTENCE_END.search(gap) and ("cues" in kinds or len(previous) > 4)
    # In "Hi Bob, Kat", the greeting is Bob's, even once the rescan has blanked him out.
    return previous in listed(language, *kinds) and not ends_sentence and "\0" not in gap


def _is_shouted(scene: Scene, start: int, end: int) -> bool:
    previous, gap_before = scene.before(start)
    gap_after, following = scene.after(end)
    before = scene.shown(start - len(gap_before) - len(previous), start) if gap_before == " " else ""
    after = scene.shown(end, end + len(gap_after) + len(following)) if gap_after == " " else ""
    return any(len(word.strip()) > 1 and word.isupper() for word in (before, after))


def _is_month(scene: Scene, start: int, end: int, language: str) -> bool:
    if scene.text[start:end] not in listed(language, "months"):
        return False
    previous, gap_before = scene.before(start)
    gap_after, following = scene.after(end)
    digit = start - len(gap_before) - len(previous)
    day_before = previous in ("", "st", "nd", "rd", "th") and scene.text[digit - 1 : digit].isdigit()
    day_after = following[:1].isdigit() and gap_after in (" ", "-", "/")
    numbered = day_after or (day_before and (language != "en" or "." not in gap_before))
    return numbered or (previous in listed(language, "dated") and gap_before in (" ", "-"))
