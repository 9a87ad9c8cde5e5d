"""Write new letters and digits the way a form writes its own."""

import random
from collections.abc import Iterable, Sequence
from itertools import groupby

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.codes import Code, Symbol
from pii_trace.forms.respelled.spoken import digit_words
from pii_trace.values.kinds.shapes import in_case_of, same_shape, styled

Patch = tuple[int, int, str]


def patched(text: str, patches: Iterable[Patch]) -> str:
    pieces: list[str] = []
    cursor = 0
    for start, end, new in sorted(patches):
        pieces += text[cursor:start], new
        cursor = max(cursor, end)
    return "".join([*pieces, text[cursor:]])


def respell(form: str, code: Code, key: str, language: str, seed: float) -> str:
    """The form with its symbols taken from the ends of a new key. Equal loose symbols and seeds give equal text."""
    head, tail, loose = map(code.symbols, (code.head, code.tail, code.loose))
    stray = "".join(symbol.character for symbol in loose)
    new = [
        *zip(head, key, strict=False),
        *zip(tail, key[len(key) - len(tail) :], strict=False),
        *zip(loose, same_shape(stray, random.Random(f"{seed}{stray}")) if stray else "", strict=False),
    ]
    said = [fold_word(form[symbol.start : symbol.end]) for symbol, _ in new if symbol.spoken]
    words = digit_words([*said, *fold_word(form).split()], language) if said else []
    places = groupby(sorted(new, key=lambda pair: pair[0].start), lambda pair: (pair[0].start, pair[0].end))
    value = patched(form, [(*place, _written(form[slice(*place)], list(pairs), words)) for place, pairs in places])
    return value.upper() if form.isupper() else value  # a letter may have taken a digit's place


def _written(old: str, pairs: Sequence[tuple[Symbol, str]], words: Sequence[str]) -> str:
    if pairs[0][0].spoken and all(new.isdecimal() for _, new in pairs):
        return in_case_of(old, " ".join(words[int(new)] for _, new in pairs))
    return "".join(styled(new, old[0]) for _, new in pairs)
