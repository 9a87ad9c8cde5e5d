"""Read digits that are written as words: "two oh two, double five"."""

from functools import cache

import regex

from pii_trace.forms.folding import Edit, Folded, fold_word
from pii_trace.forms.respelled.words import WORD_END, WORD_START, any_of, entries, pattern, tables

REPEATS = {"double": 2, "triple": 3}
SHORTEST_RUN = 3  # in digits; fewer are ordinary words


def as_digits(text: str, language: str) -> Folded:
    """Folded text with each run of number words turned into digits. Each edit is one number that was a word."""
    run, number = _patterns(language)
    pieces: list[str] = []
    edits: list[Edit] = []
    cursor = length = 0
    for found in run.finditer(text):
        numbers = [(match, _digits_of(match, language)) for match in number.finditer(text, *found.span())]
        if sum(len(digits) for _, digits in numbers) < SHORTEST_RUN:
            continue
        for match, digits in numbers:
            pieces += text[cursor : match.start()], digits
            length += match.start() - cursor
            edits.append(Edit(length, length + len(digits), *match.span()))
            cursor, length = match.end(), length + len(digits)
    return Folded("".join([*pieces, text[cursor:]]), tuple(edits))


def digit_words(said: list[str], language: str) -> list[str]:
    """The words for 0 to 9 in the language, and with the word for zero, of these folded number words."""
    own = number_words(language).keys() - number_words("en").keys()
    spellings = entries(tables("numbers")[language if own.intersection(said) else "en"]["digits"])
    return [next((word for word in entry if fold_word(word) in said), entry[0]) for entry in spellings]


def _digits_of(number: regex.Match[str], language: str) -> str:
    values = number_words(language)
    if number["tens"]:
        return str(int(values[number["tens"]]) + int(values[number["unit"]]))
    return values[number["word"]] * REPEATS.get(number["repeat"], 1)


@cache
def number_words(language: str) -> dict[str, str]:
    """The digits of each folded word, in the language and in English."""
    values = {"hundred": "00", "thousand": "000"}
    for table in (tables("numbers")["en"], tables("numbers").get(language, {})):
        for name, first, step in (("digits", 0, 1), ("teens", 10, 1), ("tens", 20, 10)):
            for index, entry in enumerate(entries(table.get(name, ""))):
                values |= {fold_word(word): str(first + index * step) for word in entry}
    return values


@cache
def _patterns(language: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    values = number_words(language)
    tens = any_of(word for word, value in values.items() if int(value) >= 20)
    # French counts on from sixty and eighty with the teens.
    units = any_of(word for word, value in values.items() if 0 < int(value) < (20 if language == "fr" else 10))
    number = (
        rf"(?:(?P<tens>{tens})[ -](?:(?:et|y)[ -])?(?P<unit>{units}){WORD_END}"
        rf"|(?:(?P<repeat>{any_of(REPEATS)})[ -])?(?P<word>{any_of(values)}){WORD_END})"
    )
    word = any_of([*values, *REPEATS])
    run = rf"{WORD_START}{word}{WORD_END}(?:[ ,.、-]{{0,3}}+(?:(?:et|y|dash)[ -])?{word}{WORD_END})++"
    return pattern(run), pattern(WORD_START + number)
