"""Rewrite handles and ids piece by piece: names follow the cast, and every other telling piece is replaced."""

from collections.abc import Iterator
from itertools import chain, pairwise

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import frequency, is_given, is_listed_name, is_ordinary, listed, table
from pii_trace.forms.names import LETTER_RUN, name_inside, unglue
from pii_trace.forms.online import online
from pii_trace.forms.scripts import cased_like, script_of
from pii_trace.values.cast import Cast, Lexeme, Person
from pii_trace.values.kinds import same_shape
from pii_trace.values.roles import Mention

PIECE = regex.compile(rf"{LETTER_RUN.pattern}|\p{{N}}+")
RANDOM_LOOKING = regex.compile(r"\p{L}\d+\p{L}|\d\p{L}++\d")
YEAR = regex.compile(r"19[5-9]\d|20[0-2]\d")
LONGEST_RUN = 40
LONGEST_NAMED_ID = 100


class Handles:
    """Remembers each piece's replacement, so that a number or a word that recurs still does."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.rng, self.language, self.memory = cast, cast.rng, cast.language, cast.memory
        self.used: set[str] = set()
        self.compounds: set[str] = set()  # the mentions of people that are such words as "pquandel"
        self.adopted: set[Person] = set()

    def holds_name(self, text: str) -> bool:
        """Whether an identifier is built on somebody's name."""
        if len(text) > LONGEST_NAMED_ID:
            return False
        runs = [run for run in LETTER_RUN.findall(text) if len(run) > 1]
        named = sum(
            len(part)
            for run in runs
            for part, lexeme in self._segments(run)
            if lexeme and (len(part) > 4 or len(run) - len(part) < 2)
        )
        # Among many short runs, as in a key, a short name turns up by chance.
        return named > (2 if len(runs) < 4 else 4) or (" " not in text and bool(name_inside(text, self.language)))

    def is_compound(self, word: str) -> bool:
        """Whether one word is made of known names, like "pquandel", and is not a name of its own."""
        listed_name = word.istitle() and is_listed_name(word, self.language)
        if not word.isascii() or listed_name or self.cast.known(word):
            return False
        named = sum(len(part) for run in LETTER_RUN.findall(word) for part, lexeme in self._segments(run) if lexeme)
        return named > 4 or 0 < named >= len(word) - 1

    def rewrite(self, text: str, personal: bool = True) -> str:
        """With `personal`, uncommon words are taken for names; otherwise for words or codes."""
        self.meet_strangers(text, personal)
        if ending := self._case_ending(text):
            return self.rewrite(text.removesuffix(ending)) + ending
        lexemes = self._lexemes(text)[:8]
        bearers = [person for lexeme in lexemes for person in lexeme.bearers[:20]]
        person = max(bearers, key=lambda person: sum(lexeme in person.roles for lexeme in lexemes), default=None)
        return PIECE.sub(
            lambda run: "".join(self._part(*segment, person, lexemes) for segment in self._segments(run[0])), text
        )

    def other(self, piece: str) -> str:
        drawn = self.memory.recall(("piece", fold_word(piece)), lambda: self._draw(piece))
        return drawn.capitalize() if piece.istitle() and piece.isalpha() else cased_like(piece, drawn)

    def new_word(self) -> str:
        """One of a short list; when that runs out, two of them, and then random letters."""
        words = self.rng.sample(online("words"), 10)
        options = chain(words, map("".join, pairwise(words)), (same_shape(words[0], self.rng) for _ in range(100)))
        word = next((word for word in options if word not in self.used and self.cast.is_free(word)), words[0])
        self.used.add(word)
        return word

    def _draw(self, piece: str) -> str:
        """A word for a word, a year for a year, and random characters for the rest."""
        if YEAR.fullmatch(piece):
            return str(int(piece) - self.rng.randint(1, 9))
        wordlike = piece.isascii() and piece.isalpha() and len(piece) > 2 and not piece.isupper()
        return self.new_word() if wordlike else same_shape(piece, self.rng)

    def _case_ending(self, text: str) -> str:
        """The "s" of "Tuvas", which is no initial, or in a language without word lists any ending: "Jussi|lle"."""
        if not text.istitle() or not text.isalpha() or self.cast.known(text):
            return ""
        endings = ["s"] if self.language in table("words") else [text[-length:] for length in range(1, 5)]
        fitting = (ending for ending in endings if text.endswith(ending) and not self.cast.known(ending))
        return next((ending for ending in fitting if self.cast.known(text.removesuffix(ending))), "")

    def _lexemes(self, text: str) -> list[Lexeme]:
        return [lexeme for run in LETTER_RUN.findall(text) for _, lexeme in self._segments(run) if lexeme]

    def meet_strangers(self, text: str, personal: bool) -> None:
        """Make a person of the names that appear nowhere else."""
        words = name_inside(text, self.language)
        if personal and not RANDOM_LOOKING.search(text):
            parts = [part for run in LETTER_RUN.findall(text) for part, _ in self._segments(run)]
            words = [word for part in parts[:8] for word in unglue(part, self.language) if self._may_be_name(word)][:4]
        strangers = [word for word in words if not self._lexemes(word)]
        if strangers and not self._adopt(strangers):
            self.cast.person([Mention(" ".join(word.capitalize() for word in words))])

    def _may_be_name(self, word: str) -> bool:
        if len(word) < 3 or self._is_generic(word):
            return False
        return is_listed_name(word, self.language) or not is_ordinary(word, self.language)

    def _adopt(self, strangers: list[str]) -> bool:
        """Kanji and Thai do not show their Latin spelling, so a Latin name goes to the first person who has none."""
        if self.language not in ("ja", "th") or any(
            is_given(word, "en") and frequency(word, "en") for word in strangers
        ):
            return False
        for person in self.cast.people[:20]:
            unspelled = [lexeme for lexeme in person.roles if not any(map(str.isascii, self.cast.keys(lexeme.word)))]
            if len(unspelled) >= len(strangers) and person not in self.adopted:
                self.adopted.add(person)
                unspelled.sort(key=person.roles.__getitem__)  # the given name first
                self.cast.lexemes.update(zip(map(fold_word, strangers), unspelled, strict=False))
                return True
        return False

    def _segments(self, run: str) -> Iterator[tuple[str, Lexeme | None]]:
        """A run of letters cut around the longest known name in it, and so on for the rest."""
        folded, lexemes = fold_word(run), self.cast.lexemes
        if 1 < len(run) <= LONGEST_RUN and not run.isnumeric():
            if whole := lexemes.get(folded) or self.cast.known(run):
                yield run, whole
                return
            lengths = range(len(run) - 1, 1, -1) if len(folded) == len(run) and not self._is_generic(run) else ()
            for start, end in ((start, start + length) for length in lengths for start in range(len(run) - length + 1)):
                if folded[start:end] in lexemes and self._is_cut(folded, start, end):
                    yield from self._segments(run[:start])
                    yield run[start:end], lexemes[folded[start:end]]
                    yield from self._segments(run[end:])
                    return
        if run:
            yield run, None

    def _is_cut(self, run: str, start: int, end: int) -> bool:
        """A short name turns up in other words by chance, so it must stand at one end and leave something likely."""
        if end - start > 4 or script_of(run) != "LATIN":
            return True
        rest = run[:start] + run[end:]
        likely = len(rest) == 1 or rest in self.cast.lexemes or (end - start > 2 and not frequency(run, self.language))
        return likely and (not start or end == len(run))

    def _part(self, part: str, lexeme: Lexeme | None, person: Person | None, written: list[Lexeme]) -> str:
        if lexeme and lexeme.bearers:
            bearer = person if person and lexeme in person.roles else lexeme.bearers[0]
            return self.cast.word(part, lexeme, bearer, bare=part.isascii())
        if self._is_generic(part):
            return part
        if person and len(part) < 3 and part.isalpha() and part.isascii():
            return "".join(self.cast.initial(letter, person, written) for letter in part)
        return self.other(part)

    def _is_generic(self, word: str) -> bool:
        folded = fold_word(word)
        return folded in listed(self.language, "generic", "formal") and folded not in self.cast.lexemes
