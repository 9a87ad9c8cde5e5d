"""Which of the head's own finds count."""

from collections.abc import Iterator, Sequence

import regex

from pii_trace.annotate.local.shapes import is_impersonal
from pii_trace.annotate.local.vetting import covered, vet
from pii_trace.annotate.rules.dates import weekdays
from pii_trace.annotate.rules.lexicon import COMMON, UNCOMMON, is_listed_name, zipf
from pii_trace.annotate.rules.name_words import JUMBLED
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import is_unspaced, relatives, words

LONGEST_CHAT, MOST_CHAT_LINES = 600, 6
# The least confidence. The head learnt mostly from chats, so in a pasted document it must be surer.
NAME_IN_CHAT, SHAPE_IN_CHAT, IN_DOCUMENT = 0.4, 0.5, 0.7
SHAPELESS, DATE = 0.6, 0.85  # in a chat, for a value without a usual shape; most dates are plans
WITHIN_HANGUL = regex.compile(r"(?<=\p{Hangul})\p{Hangul}")
ONE_VALUE = regex.compile(r"[^\n<>{}=|\"]{1,100}")


def second_opinion(
    page: Page, previous: Page | None, finds: Sequence[tuple[Hit, float]], known: Sequence[Hit]
) -> Iterator[Hit]:
    """`finds` are the head's, each with its confidence. They may widen what is `known`, but not relabel it."""
    is_chat = len(page.text) <= LONGEST_CHAT and page.text.count("\n") < MOST_CHAT_LINES
    for_name, for_shape = (NAME_IN_CHAT, SHAPE_IN_CHAT) if is_chat else (IN_DOCUMENT, IN_DOCUMENT)
    others = [hit for hit, confidence in finds if hit.label != "private_person" and confidence > for_shape]
    yield from vet(page, previous, others, known)

    labels = {hit.label for hit, _ in finds}
    otherwise = {label: covered(page, (hit for hit in known if hit.label != label)) for label in labels}
    for hit, confidence in finds:
        if hit.label == "private_person":
            counts = confidence > for_name and _may_be_name(page, hit)
        else:
            least = DATE if hit.label == "private_date" else SHAPELESS
            counts = is_chat and confidence > least and _may_lack_shape(page, hit)
        one_value = ONE_VALUE.fullmatch(page.text, hit.start, hit.end)
        if counts and one_value and not any(otherwise[hit.label][hit.start : hit.end]):
            yield hit


def _may_be_name(page: Page, hit: Hit) -> bool:
    """Where words are not set apart, the head often marks an ordinary one, or the end of one."""
    name, language = page.text[hit.start : hit.end], page.language
    if any(name in each for each in (weekdays(language), relatives(language), words("title", language))):
        return is_listed_name(name)
    if not is_unspaced(name):
        return not JUMBLED.search(page.cased[hit.start : hit.end])
    ordinary = language != "th" and zipf(name, language) > COMMON  # Thai nicknames are ordinary words
    ends_a_word = len(name) == 1 and hit.start > 0 and zipf(page.text[hit.start - 1 : hit.end], language) > UNCOMMON
    return not ordinary and not ends_a_word and not WITHIN_HANGUL.match(page.text, hit.start)


def _may_lack_shape(page: Page, hit: Hit) -> bool:
    return hit.label != "private_url" and not is_impersonal(page, hit.start, hit.end)
