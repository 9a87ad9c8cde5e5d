"""Read a person's name where a cue says that one is due. The weaker the cue, the more it must look like a name."""

from collections.abc import Iterator, Sequence

import regex

from pii_trace.annotate.rules import unspaced_names
from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.lexicon import (
    COMMON,
    RARE,
    could_be_name,
    could_be_surname,
    is_family_name,
    is_given_in_any_case,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.name_words import LONGEST, WORD, Name, Word, name_of, name_words
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import is_label, is_unspaced, listed, relatives, words

GAP = regex.compile(r"[ \t,.!:*\"「-]{0,4}+(?:\r?\n\s{0,4}+(?:> )?)?")
AND = regex.compile(r" (?:and|&|und|et|y|e|i|en|и) ")
NEXT_IN_FIELD = regex.compile(rf"[,;] (?:and )?|{AND.pattern}| ?/ ?")
FAMILY_FIRST = regex.compile(  # "Park, Min-jun", and "PARK/MINJUN MS" on a ticket
    r"(\p{Lu}[\p{L}'-]{1,20})(?:, |(?<=\p{Lu})/)(\p{Lu}[\p{L}-]{1,20})(?=$|[\"\r\n;]| [<(]|, \p{Ll}| M(?:RS?|S)\b)"
)
SPELLED = regex.compile(r"(?:spel(?:led|t) )?(\p{L}(?:-\p{L}){2,30}+)(?!\p{L})")
PARTICLES = regex.compile(r"(?:(?:van|von|de[nr]?|d[aiou]|te[nr]|zu) ){1,2}(?=\p{Lu})")
NO_TITLE = regex.compile(r"(?r)\d ?(?:ms|pt)|(?<!\w)[mM]|(?:\b(?i:i|you|we|they|them|to|will|really)|'ll|n't) miss")
# A title after which a full stop ends the sentence. Many write "Miss." as they do "Mrs.".
WHOLE_WORD = regex.compile(r"(?r)\p{L}{5}|miss|(?i:herr|frau|pani?)")
MONSIEUR = regex.compile(r"(?<![\d.] ?)M\. ")
PLAIN_WORDS = regex.compile(r"(?:[\p{L}\p{M} .,'-]|(?<! )/)++")
LAST_WORD = regex.compile(r" (?:(?:St\.?|San|Santa) )?(?P<word>\p{Lu}\p{Ll}{2,20})(?=[.,;\r\n]|$)")
LAST_OF_CUE = regex.compile(r"(?r)\p{L}{1,20}")
NO_SURNAMES = {"please", "here", "sir", "madam", "yes", "okay", "sorry", "also", "again", "today"}
LONGEST_LIST = 100  # names in one field


def read_name(page: Page, slot: Slot) -> Iterator[Hit]:
    position = _start(page, slot)
    if position is None or (slot.kind == "title" and not _is_title(page, slot.start)):
        return
    if is_unspaced(page.text[position]):
        if end := unspaced_names.name_at(page, slot, position):
            yield Hit(position, end, "private_person")
        return
    if slot.labelled and (inverted := _family_first(page, position, slot.end)):
        yield inverted
        return
    if slot.states_a_name and (spelled := SPELLED.match(page.text, position)):
        yield Hit(*spelled.span(1), "private_person")
        return
    for _ in range(LONGEST_LIST):
        if not (name := _name_at(page, slot, position)) or _opens_next_line(page, slot, name):
            return
        yield name.hit()
        if not (joined := (NEXT_IN_FIELD if slot.labelled else AND).match(page.text, name.end)):
            return
        position, slot = joined.end(), slot._replace(kind="role" if slot.labelled else "lead")


def read_name_part(page: Page, slot: Slot) -> Iterator[Hit]:
    """Fields such as "last" and "family" hold a name in a record, but often something else in prose."""
    return read_name(page, slot._replace(kind="role" if slot.quoted else "heading"))


def has_name_fields(page: Page, cues: Sequence[Cue]) -> bool:
    """A part of a name comes with another. Alone, "family" is a font's, and "Given:" opens a proof."""
    return len({page.text[cue.start : cue.end] for cue in cues if cue.field_kinds & {"name", "name_part"}}) > 1


def _family_first(page: Page, start: int, end: int) -> Hit | None:
    if not (match := FAMILY_FIRST.match(page.cased, start, end)):
        return None
    family, given = match[1].lower(), match[2].lower()
    if given in listed("places") or not could_be_name(given, page.language):
        return None
    unlisted = is_given_name(given) and not is_given_name(family) and could_be_name(family, page.language)
    return Hit(*match.span(), "private_person") if is_family_name(family) or unlisted else None


def _opens_next_line(page: Page, slot: Slot, name: Name) -> bool:
    """The next field's label, or the first word of a letter or a log, as opposed to a signature."""
    if not page.text.endswith("\n", slot.start, name.start):
        return False
    cue = LAST_OF_CUE.match(page.text, endpos=slot.start)
    after_person = slot.kind == "title" or (cue is not None and cue[0] in relatives(page.language))
    goes_on = len(name.parts) == 1 and not is_given_name(name.parts[0]) and page.text.startswith(" ", name.end)
    return page.text.startswith(":", name.end) or (after_person and goes_on)


def _is_title(page: Page, end: int) -> bool:
    """Not the unit of "300 ms", the verb of "we miss", or an "m" other than the one of "M. Dupuis"."""
    if page.text.startswith(". ", end) and WHOLE_WORD.match(page.cased, endpos=end):
        return False
    return not NO_TITLE.match(page.cased, endpos=end) or bool(MONSIEUR.match(page.cased, end - 1))


def _start(page: Page, slot: Slot) -> int | None:
    """A name follows its cue in the same sentence, or on the next line as a signature does."""
    in_prose = slot.asked or (slot.kind in ("name", "kin") and not slot.labelled)
    position = skip_fillers(page, slot.start) if in_prose else slot.start
    gap = match[0] if (match := GAP.match(page.text, position)) else ""
    if "\n" in gap and slot.kind not in ("lead", "name"):
        return None
    if "." in gap and "\n" not in gap and slot.kind != "title" and page.text[slot.start - 1].isascii():
        return None
    position += len(gap)
    return position if position < (slot.end if slot.labelled else len(page.text)) else None


def _name_at(page: Page, slot: Slot, position: int) -> Name | None:
    first = WORD.match(page.cased, position)
    any_case = slot.states_a_name or slot.kind in ("kin", "title") or (slot.kind == "name" and slot.asked)
    if not first or (first[0].islower() and not any_case):  # most cues are followed by an ordinary word
        return None
    if first[0].lower() in words("title", page.language) and (gap := GAP.match(page.text, first.end())):
        return name_of(name_words(page, gap.end()))
    if slot.kind == "title" and page.language in ("en", "nl", "de") and (lead := PARTICLES.match(page.cased, position)):
        return name_of([*WORD.finditer(page.cased, *lead.span()), *name_words(page, lead.end())])  # "Ms de Vries"
    if slot.kind == "name" and slot.labelled and (whole := _whole_field(page, slot, position)):
        return whole
    if first[0].islower() and slot.labelled and not slot.quoted and page.in_code(position):
        return None  # a variable
    vouched = slot.states_a_name or slot.kind == "title"
    run = name_words(page, position, any_case, vouched)
    if not run and slot.kind == "title" and first[0].istitle() and first[0].lower() in listed("surnames_too"):
        run = [first]  # "Mr Young"
    if not run and slot.kind == "intro" and first[0].istitle() and first[0].lower() not in listed("no_one"):
        run = [first, *(name_words(page, first.end() + 1) if page.text.startswith(" ", first.end()) else ())]
    if vouched and run and run[-1][0][0].isupper():
        run += _last_words(page, run[-1].end())
    name = name_of(run)
    return name if name and _is_enough(page, slot, name) else None


def _last_words(page: Page, position: int) -> list[Word]:
    """Once a name is certain, an everyday word with a capital that ends the clause is its surname: "Tom Bank"."""
    last = LAST_WORD.match(page.cased, position)
    word = last["word"].lower() if last else ""
    if not last or is_label(word, page.language) or word in NO_SURNAMES:
        return []
    return list(WORD.finditer(page.cased, *last.span()))


def _whole_field(page: Page, slot: Slot, position: int) -> Name | None:
    """Under "last name", any few words are a name, even "Young" or "May"."""
    value = page.text[position : slot.end].rstrip()
    if not PLAIN_WORDS.fullmatch(value) or value in listed("no_one") or is_label(value, page.language):
        return None
    run = list(WORD.finditer(page.cased, position, position + len(value)))
    delimited = slot.quoted or ("," not in value and all(word[0][0].isupper() for word in run))
    name = Name(tuple(run))
    short = 0 < len(run) <= LONGEST or (0 < len(name.parts) <= LONGEST + 1 and all(map(_is_proper, run)))
    return name if delimited and short and not value.endswith("name") else None


def _is_proper(word: Word) -> bool:
    return word[0][0].isupper() or len(word[0]) == 1 or word[0] in listed("particles")


def _is_enough(page: Page, slot: Slot, name: Name) -> bool:
    first, language = name.parts[0], page.language
    if slot.kind == "title" and name.lower_case:  # "herr", "pan" and "miss" are ordinary words as well
        no_capitals = language in ("en", "de") and page.lacks_capitals(name.start)
        return _is_plausible(page, name) and (is_family_name(first) or (no_capitals and not zipf(first, language)))
    if slot.kind in ("intro", "title") or (slot.states_a_name and name.capitalised):
        return True
    if slot.asked:
        return is_given_name(first) or (_is_plausible(page, name) and _ends_clause(page, name))
    if not name.capitalised:
        distinct = len(name.parts) > 1 or slot.kind in ("kin", "name") or zipf(first, language) < COMMON
        unheard_of = slot.kind == "kin" and not name.lower_case and not zipf(first, language)
        return unheard_of or (is_given_name(first) and could_be_name(first, language) and distinct)
    if first in listed("names_too"):  # "Thanks, Will" but not "Thanks, Will do"
        return slot.kind == "kin" or _ends_clause(page, name) or _has_surname(page, name)
    if is_given_in_any_case(first, language):  # but not "From: Sydney" or "Name: Victoria Palace"
        return slot.kind != "heading" or first not in listed("places") or _has_surname(page, name)
    return _is_enough_unlisted(page, slot, name)


def _is_enough_unlisted(page: Page, slot: Slot, name: Name) -> bool:
    """For capitalised words that open with no known given name."""
    parts, language = name.parts, page.language
    frequency = zipf(parts[0], language)
    capital_tells = language != "de"  # German gives any noun one
    if slot.kind == "kin" and capital_tells and frequency < COMMON:
        return True
    if slot.kind in ("kin", "name") or (slot.kind == "role" and slot.labelled):
        return _is_plausible(page, name)
    if len(parts) == 1 and (slot.labelled or slot.kind == "role"):
        return is_family_name(parts[0]) and frequency < RARE
    if len(parts) == 1:
        return slot.kind == "lead" and capital_tells and not frequency and name.words[0][0].istitle()
    unusual = all(is_listed_name(part) or not zipf(part, language) for part in parts)
    return unusual and (slot.kind == "lead" or slot.labelled or any(map(is_listed_name, parts)))


def _is_plausible(page: Page, name: Name) -> bool:
    return all(could_be_name(part, page.language) for part in name.parts)


def _has_surname(page: Page, name: Name) -> bool:
    return len(name.parts) > 1 and could_be_surname(name.parts[-1], page.language)


def _ends_clause(page: Page, name: Name) -> bool:
    return not page.text[name.end : name.end + 2].strip(" ").isalpha()
