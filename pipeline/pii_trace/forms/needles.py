"""Look for any number of strings in one pass over a text."""

from collections.abc import Iterator, Mapping

import ahocorasick

LONGEST_IN_AUTOMATON = 500  # pyahocorasick frees its keys recursively, and a much longer one overflows the stack


class Needles[T]:
    """Strings, each with what it stands for."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        self._long = {needle: meaning for needle, meaning in meanings.items() if len(needle) > LONGEST_IN_AUTOMATON}
        self._automaton = ahocorasick.Automaton()
        for needle, meaning in meanings.items():
            if needle not in self._long:
                self._automaton.add_word(needle, (len(needle), meaning))
        self._automaton.make_automaton()

    def __bool__(self) -> bool:
        return bool(len(self._automaton) or self._long)

    def find(self, text: str) -> Iterator[tuple[int, int, T]]:
        """Each occurrence's start, end and meaning, in the order of their ends. Very long needles come last."""
        if len(self._automaton):
            for last, (length, meaning) in self._automaton.iter(text):
                yield last + 1 - length, last + 1, meaning
        for needle, meaning in self._long.items():
            start = text.find(needle)
            while start >= 0:
                yield start, start + len(needle), meaning
                start = text.find(needle, start + len(needle))
