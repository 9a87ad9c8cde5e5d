"""Tell which marked words another word may be a misspelling of, or short for."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

SHORTEST_NAME = 6  # among shorter names, one letter is all the difference between two people, or a name and a word
SHORTEST_EMAIL = 14
SHORTEST_CLIPPED, LONGEST_CLIPPED = 3, 10
MOST_COMPARED = 100  # thousands of addresses may start alike, and comparing each with all would be quadratic
PET_ENDING = re.compile(r"(?:(?<=(.))\1)?(?:y|ie|i)\Z")  # "Whitty" is "Whit", with its last letter doubled


class Slips:
    """Folded words of some length, ready to be compared with any number of others."""

    def __init__(self, words: Iterable[str], shortest: int) -> None:
        self._half = shortest // 2
        self._by_end: dict[str, list[str]] = defaultdict(list)
        for word in dict.fromkeys(words):
            if len(word) >= shortest:
                for end in self._ends(word):
                    self._by_end[end].append(word)

    def meant_by(self, typed: str) -> str | None:
        """A word that this one is a single slip away from. The first letter must be right."""
        for end in self._ends(typed):
            for word in self._by_end.get(end, [])[:MOST_COMPARED]:
                if _is_one_slip(word, typed):
                    return word
        return None

    def _ends(self, word: str) -> tuple[str, str]:
        """One slip leaves the start or the end of a word as it was."""
        return word[: self._half], f"{word[:1]}…{word[1 - self._half :]}"


class NearNames:
    """The folded words of some names."""

    def __init__(self, words: Iterable[str]) -> None:
        words = [word for word in words if word.isalpha() and word.islower()]
        self._initials = {word[0] for word in words}
        self._slips = Slips(words, SHORTEST_NAME)
        self._by_start = {
            word[:end]: word for word in words for end in range(SHORTEST_CLIPPED, len(word[:LONGEST_CLIPPED]) - 1)
        }

    def may_be_near(self, words: Iterable[str]) -> list[str]:
        """A quick first cut: those that start with the same letter as a name."""
        return [word for word in words if word[0] in self._initials]

    def misspelled_as(self, typed: str) -> str | None:
        return self._slips.meant_by(typed)

    def clipped_to(self, short: str) -> str | None:
        """A name that this is the start of, as "Kat" and "Kathy" are of "Katharine"."""
        return self._by_start.get(short) or self._by_start.get(PET_ENDING.sub("", short))


def _is_one_slip(word: str, typed: str) -> bool:
    """Whether one letter is wrong, missing or added, or two neighbours have changed places."""
    if abs(len(word) - len(typed)) > 1 or word == typed:
        return False
    same = next(index for index, (ours, theirs) in enumerate(zip_longest(word, typed)) if ours != theirs)
    word, typed = word[same:], typed[same:]
    return word[1:] in (typed[1:], typed) or word == typed[1:] or word == typed[1::-1] + typed[2:]
