"""Names that the user types in small letters. The model suspects them only faintly, so something must agree."""

from collections.abc import Callable, Iterator, Sequence

import regex

from pii_trace.annotate.local.context import follows
from pii_trace.annotate.local.people import is_thing
from pii_trace.annotate.rules.lexicon import COMMON, UNCOMMON, UNUSUAL, is_given_in_any_case, zipf
from pii_trace.annotate.rules.name_words import WORD, Name, opens_sentence
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import is_label, listed
from pii_trace.forms.lexicon import names

SMALL = regex.compile(r"(?<![\w@/.#-])\p{Ll}{3,14}+(?![\w@/(-]|\.\w)")
CAPITALISED = regex.compile(r"\p{Lu}(?<![\w@/.#-].)\p{Ll}{2,15}+")
ARTICLE_OR_TITLE = regex.compile(r"(?r)\b(?:[Tt]he|an?|(?<=\w )\p{Lu}\p{Ll}+) ")
# The least log-odds of being a name that the model must give a word. Products and places get less.
LISTED_ODDS, UNLISTED_ODDS = -15.0, -12.0
LONGEST_REQUEST = 600  # characters; nobody types more than this without capitals

Odds = Callable[[int, int, int], float]  # of a turn, and a start and end in its folded text


def find_typed_names(page: Page, index: int, odds: Odds) -> Iterator[Hit]:
    """Given names that are usual in the language, in a turn without capitals."""
    if page.turn.role != "user" or len(page.text) > LONGEST_REQUEST or not page.lacks_capitals(0):
        return
    for word in SMALL.finditer(page.text):
        frequency = zipf(word[0], page.language)
        usual = (
            frequency < COMMON
            if word[0] in listed("given")
            else frequency < UNCOMMON and word[0] in names(page.language).given
        )
        if usual and _may_be_person(page, word.start(), given=True) and odds(index, *word.span()) > LISTED_ODDS:
            yield Hit(*word.span(), "private_person")


def find_echoes(pages: Sequence[Page], index: int, odds: Odds) -> Iterator[tuple[int, Hit]]:
    """Words that the reply at `index` gives a capital: both mentions, each with its turn."""
    request, reply = pages[index - 1], pages[index]
    if (request.turn.role, reply.turn.role) != ("user", "assistant") or len(request.text) > LONGEST_REQUEST:
        return
    typed = {word[0]: word for word in SMALL.finditer(request.cased) if zipf(word[0], request.language) < COMMON}
    stems = {word[:-1]: match for word, match in typed.items() if len(word) > 3}
    for echo in CAPITALISED.finditer(reply.cased) if typed and "```" not in reply.text else ():
        word = echo[0].lower()
        source = typed.get(word)
        given = (source or word[:-1] in stems or word[:-2] in stems) and is_given_in_any_case(word, reply.language)
        source = source or (stems.get(word[:-1]) or stems.get(word[:-2]) if given else None)  # an inflected one
        if not source or not _may_be_person(reply, echo.start(), bool(given)):
            continue
        best = max(odds(index - 1, *source.span()), odds(index, *echo.span()))
        if best > (LISTED_ODDS if given else UNLISTED_ODDS):
            yield index - 1, Hit(*source.span(), "private_person")
            yield index, Hit(*echo.span(), "private_person")


def _may_be_person(page: Page, start: int, given: bool) -> bool:
    match = WORD.match(page.cased, start)
    if not match or not (name := Name((match,))).parts or is_thing(page, name):
        return False
    word, language = name.parts[0], page.language
    if word in listed("places") or word in listed("not_names") or is_label(word, language):
        return False
    if follows(page, "lead", start, ",? "):
        return True
    if language == "en" and ARTICLE_OR_TITLE.match(page.cased, endpos=start):
        return False
    # In German, and at the start of a sentence, a capital says nothing.
    telling = language != "de" and not opens_sentence(page, start)
    return zipf(word, language) < (COMMON if telling else UNUSUAL) if given else telling and not zipf(word, language)
