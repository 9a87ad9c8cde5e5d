"""What the second head finds, cut down to what can be a value."""

from collections.abc import Iterator, Sequence

import regex

from pii_trace.annotate.local import shapes, unspaced_people
from pii_trace.annotate.local.context import mentions
from pii_trace.annotate.local.people import is_thing
from pii_trace.annotate.local.vetting import ANNOUNCED_BY, CUE_REACH, WITHIN, vet
from pii_trace.annotate.rules.lexicon import COMMON, FUNCTION_WORD, could_be_name, is_given_in_any_case, zipf
from pii_trace.annotate.rules.name_words import JUMBLED, WORD, Name, opens_sentence
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import is_label, listed

# The head learnt mostly from chats. In pasted documents, and in what the assistant says, it must be surer.
LONGEST_CHAT, MOST_CHAT_LINES = 600, 6
POSSIBLE, LIKELY, SURE = 0.35, 0.7, 0.9
ONE_LINE = regex.compile(r"[^\n<>{}=|\"]{3,90}")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")
AMOUNT = regex.compile(r"[\d,.]{1,5}(?: \p{L}+)?")
BIRTH_DATE = regex.compile(r"(?=.*(?<!\d)(?:19\d\d|20[01]\d)(?!\d)).{8,24}")


def second_opinion(
    page: Page, previous: Page | None, finds: Sequence[tuple[Hit, float]], known: Sequence[Hit]
) -> list[Hit]:
    """`finds` are the head's, each with its confidence. `known` were found otherwise, and have better edges."""
    role = page.turn.role
    is_chat = len(page.text) <= LONGEST_CHAT and page.text.count("\n") < MOST_CHAT_LINES
    least = POSSIBLE if is_chat and role == "user" else SURE
    finds = [(hit, confidence) for hit, confidence in finds if confidence >= least and not page.in_code(hit.start)]
    if not finds or not (is_chat or role == "user"):
        return []
    people = [find for find in finds if find[0].label == "private_person" and role != "tool"]  # its fields say more
    others = [find for find in finds if find[0].label != "private_person" and not _is_amount(page, find[0])]

    names = [name for hit, confidence in people for name in _names(page, hit, is_chat and confidence > LIKELY)]
    shaped = (
        list(vet(page, previous, [hit for hit, _ in others if hit.label in WITHIN], known)) if role == "user" else []
    )
    shapeless = [hit for hit, confidence in others if is_chat and _is_plausible(page, hit, confidence)]
    taken = bytearray(len(page.text))
    for start, end, _ in (*known, *shaped):
        taken[start:end] = b"\1" * (end - start)
    return [*shaped, *(hit for hit in (*names, *shapeless) if not any(taken[hit.start : hit.end]))]


def _names(page: Page, hit: Hit, trusted: bool) -> Iterator[Hit]:
    language = page.language
    if UNSPACED.search(page.text, hit.start, hit.end):
        yield from unspaced_people.names_within(page, hit.start, hit.end) if trusted or language != "ko" else ()
        return
    for word in WORD.finditer(page.cased, max(0, hit.start - 15), hit.end + 15):
        start, end = word.span()
        small = page.text[start:end]
        if end <= hit.start or start >= hit.end or regex.search(r"[\d_<>\"=]", page.text[max(0, start - 1) : end + 1]):
            continue
        # A script without capitals cannot show a name, and an explained capital does not.
        explained = word[0].islower() or (word[0].istitle() and (language == "de" or opens_sentence(page, start)))
        bound = FUNCTION_WORD if is_given_in_any_case(small, language) else COMMON if trusted and not explained else 0
        named = len(small) > 1 and (could_be_name(small, language) or zipf(small, language) < bound)
        shouted = word[0].isupper() and not (trusted and " " in page.text[hit.start : hit.end])
        other = shouted or is_label(small, language) or small in listed("places") or JUMBLED.search(word[0])
        if named and not other and (name := Name((word,))).parts and not is_thing(page, name):
            yield Hit(start, end, "private_person")


def _is_plausible(page: Page, hit: Hit, confidence: float) -> bool:
    """Without a usual shape, a value needs a word that announces it, or a digit and the head's confidence."""
    text = page.text[hit.start : hit.end]
    if not ONE_LINE.fullmatch(text) or shapes.MARKUP.search(text):
        return False
    cued, digits = _is_cued(page, hit), sum(map(str.isdigit, text))
    if hit.label == "private_date":
        return confidence > SURE and bool(BIRTH_DATE.fullmatch(text))
    if hit.label == "private_address":
        return bool(digits or cued) and len(text) > 6 and confidence > LIKELY
    one_value = " " not in text or digits * 2 > len(text) or text.isupper()
    return one_value and (cued or (digits > 0 and confidence > LIKELY))


def _is_cued(page: Page, hit: Hit) -> bool:
    return any(mentions(page, kind, hit.start - CUE_REACH, hit.start) for kind in ANNOUNCED_BY.get(hit.label, ()))


def _is_amount(page: Page, hit: Hit) -> bool:
    return bool(AMOUNT.fullmatch(page.text, hit.start, hit.end)) and not _is_cued(page, hit)
