"""A text, folded, with the questions that finding and widening a match ask about its surroundings."""

import re
from dataclasses import dataclass

import regex

from pii_trace.forms.escapes import plain
from pii_trace.forms.folding import Folded, fold
from pii_trace.forms.lexicon import frequency, listed, table
from pii_trace.forms.scripts import language_for, letter_script, splits_word

REACH = 200  # no question looks further, which keeps the work linear
WORD_BEFORE = regex.compile(r"(?r)([\p{L}\p{M}']*)([^\p{L}\p{M}\p{N}]{0,6})\Z")
WORD_AFTER = regex.compile(r"([^\p{L}\p{M}\p{N}]{0,6})([\p{L}\p{M}\p{N}]*)")
TOKEN_START = regex.compile(r"(?r)[a-z0-9+/=_-]*\Z")
TOKEN_END = regex.compile(r"[a-z0-9+/=_-]*")
CASE_CHANGE = re.compile("[a-z][A-Z0-9]|[0-9][A-Za-z]")


@dataclass(frozen=True, slots=True)
class Scene:
    """Offsets are those of the folded `text`."""

    original: str
    folded: Folded
    text: str
    language: str

    @classmethod
    def of(cls, original: str, language: str, escapes: bool = True) -> Scene:
        folded = fold(original) if escapes else fold(original, escapes=False)  # the cache tells the two calls apart
        return cls(original, folded, folded.text, language)

    def shown(self, start: int, end: int) -> str:
        """A stretch as the reader sees it, with its capitals and accents."""
        first, last = self.folded.source(max(start, 0), min(end, len(self.text)))
        return plain(self.original[first:last])

    def before(self, start: int) -> tuple[str, str]:
        """The word before an offset, and the gap after that word."""
        match = WORD_BEFORE.match(self.text, max(0, start - 40), start)
        return (match[1].lstrip("'"), match[2]) if match else ("", "")

    def after(self, end: int) -> tuple[str, str]:
        """The gap after an offset, and the word or number after that gap."""
        match = WORD_AFTER.match(self.text, end, end + 40)
        return (match[1], match[2]) if match else ("", "")

    def word_around(self, start: int, end: int) -> tuple[int, int]:
        """The stretch widened to whole words. A capital inside a word starts a new one."""
        first, last = start, end
        while not self.is_edge(first) and start - first < REACH:
            first -= 1
        while not self.is_edge(last) and last - end < REACH:
            last += 1
        return (first if self.is_edge(first) else start), (last if self.is_edge(last) else end)

    def is_edge(self, index: int) -> bool:
        if not splits_word(self.text, index):
            return True
        at = self.folded.source(index, index + 1)[0]
        return self.original[at].isupper() and self.shown(index - 1, index).islower()

    def opens_name(self, start: int, end: int) -> bool:
        """Whether a name may start here: at a word's edge, or after a Hebrew or Arabic prefix."""
        if self.is_edge(start):
            return True
        script = letter_script(self.text[start])
        if script == "HANGUL":
            return end - start > 2
        if script not in ("HEBREW", "ARABIC"):
            return False
        first = self.word_around(start, end)[0]
        prefixes = listed(language_for(self.text[start], self.language), "prefixes")
        return self.text[first:start] in prefixes and not self._is_another_word(first, end, start, end)

    def closes_name(self, start: int, end: int) -> bool:
        """Whether a name may end here: at a word's edge, or before a particle or an ending."""
        if self.is_edge(end):
            return True
        language = language_for(self.text[end], self.language)
        if language == "ko":
            return end - start > 2 or self.text.startswith(tuple(listed("ko", "suffixes", "honorifics")), end)
        if end - start < 3 or not (last := self.word_around(start, end)[1]) > end:
            return False
        if self.text[end:last] in listed(language, "suffixes"):
            return language not in ("en", "ar") or not self._is_another_word(start, last, start, end)
        # Finnish, Hungarian and many others add endings that no table here lists.
        unlisted = language not in table("words") and end - start > 3 and last - end < 6
        return unlisted and not self.shown(start, end).islower() and not self._is_another_word(start, last, start, end)

    def in_blob(self, start: int, end: int) -> bool:
        """Whether the stretch lies in something like base64, where any few letters turn up by chance."""
        head = TOKEN_START.match(self.text, max(0, start - 30), start)
        tail = TOKEN_END.match(self.text, end, end + 30)
        if not head or not tail or tail.end() - head.start() < end - start + 16 or end - start > 7:
            return False
        token = self.shown(head.start(), tail.end())
        return len(CASE_CHANGE.findall(token)) * 6 > len(token)

    def _is_another_word(self, first: int, last: int, start: int, end: int) -> bool:
        """Whether the longer stretch is too frequent to be the name with an affix."""
        whole, name = self.shown(first, last), self.shown(start, end)
        return frequency(whole, self.language) > max(frequency(name, self.language) - 0.5, 3.7)
