"""Spellings that only a conversation itself shows to be one name: a reading in brackets, and a word written in two."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from pii_trace.forms.escapes import plain
from pii_trace.forms.folding import fold_word
from pii_trace.forms.names import name_words, words_of
from pii_trace.forms.scripts import cased_like, script_of
from pii_trace.forms.spellings import keys_of, skeleton
from pii_trace.records import Conversation


def readings_in_brackets(conversation: Conversation) -> dict[str, str]:
    """For each folded word of a name in brackets, the word of another script that it spells."""
    language = conversation.language or "und"
    aliases: dict[str, str] = {}
    for span, following in pairwise(conversation.spans):
        if span.label == following.label == "private_person" and span.turn == following.turn:
            gap = conversation.turns[span.turn].text[span.end : min(following.start, span.end + 4)]
            name, reading = (plain(conversation.text_of(each)) for each in (span, following))
            if gap.strip() in ("(", "（") and script_of(name) not in ("LATIN", script_of(reading)):
                aliases.update(_paired(name_words(reading, language), name_words(name, language), language))
    return aliases


def _paired(reading: list[str], name: list[str], language: str) -> Iterator[tuple[str, str]]:
    if len(reading) != len(name) or len(name) < 2:
        return

    def likeness(order: list[str]) -> int:
        return sum(
            2 * (fold_word(spelled) in keys_of(word, language)) + (skeleton(spelled)[:1] == skeleton(word)[:1])
            for spelled, word in zip(order, name, strict=True)
        )

    # In Latin letters, a surname that came first often goes last.
    order = max(reading, reading[::-1], key=likeness) if script_of(reading[0]) == "LATIN" else reading
    yield from zip(map(fold_word, order), name, strict=True)


def joined_up(texts: Collection[str], language: str) -> dict[str, str]:
    """The names in which a word of a full name is split, each with that word whole.

    Beside "Senthilkumar Raman", both "Senthil Kumar" and "Senthil" are "Senthilkumar".
    """
    full = [words for text in texts if len(words := name_words(text, language)) > 1]
    whole = {key for words in full for word in words for key in keys_of(word, language)}
    joined: dict[str, str] = {}
    for text in (text for text in texts if " " in text or "-" in text):
        for first, second in pairwise(words_of(text, language)):
            word = cased_like(second.text, (first.text + second.text).capitalize())
            if first.kind in ("name", "particle") and second.kind == "name" and fold_word(word) in whole:
                joined[text] = text[: first.start] + word + text[second.end :]
                joined.setdefault(first.text, word)
    return joined
