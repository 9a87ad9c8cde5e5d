"""Synthetic handles, email addresses and URLs, built from the names of the conversation's synthetic people."""

import random
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import frequency, is_given, is_ordinary, is_surname, listed
from pii_trace.forms.names import name_inside, name_words
from pii_trace.forms.online import DOT, Email
from pii_trace.forms.scripts import cased_like, script_of
from pii_trace.values.cast import Cast, Lexeme, Person
from pii_trace.values.kinds import Draw, draw_kind, same_shape

PIECE = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|[\p{L}\p{M}]+|\p{Nd}+")
URL_PIECE = regex.compile(
    r"(?P<key>(?<=[?&])[a-z_]{1,20}(?==))|(?P<extension>\.[a-z][a-z0-9]{1,4}(?=$|[?#]))|[\p{L}\p{M}\p{N}]+(?:[._-][\p{L}\p{M}\p{N}]+(?!$|[?#]|\w)|[_-][\p{L}\p{M}\p{N}]+)*"
)
RANDOM_LOOKING = regex.compile(r"\d\p{L}+\d|\p{L}\d+\p{L}|^\d+\p{L}{1,2}$")
SPOKEN_DOT = regex.compile(r"(?<=\w) dot (?=\w)|[\[(]dot[\])]", regex.IGNORECASE)
YEAR = regex.compile(r"19[5-9]\d|20[0-2]\d")
LONGEST_RUN = 40


@cache
def online(kind: str) -> list[str]:
    return str(
        tomllib.loads((Path(__file__).parent / "data" / "online.toml").read_text(encoding="utf-8"))[kind]
    ).split()


class Handles:
    """Remembers each piece's replacement, so that a number or a domain that recurs still does."""

    def __init__(self, cast: Cast, rng: random.Random, realistic: bool, private_domains: set[str]) -> None:
        self.cast, self.rng, self.realistic, self.private_domains = cast, rng, realistic, private_domains
        self.pieces: dict[str, str] = {}
        self.domains: dict[str, str] = {}
        self.used: set[str] = set()
        self.nobody = Person("f")

    def holds_name(self, text: str) -> bool:
        """Whether an identifier is built on somebody's name."""
        if len(text) > 100:
            return False
        runs = [piece for piece in PIECE.findall(text) if len(piece) > 1 and not piece.isdecimal()]
        named = [
            part
            for run in runs
            for part, lexeme in self._segments(run)
            if lexeme and (len(part) > 4 or len(run) - len(part) < 2)
        ]
        return sum(map(len, named)) > (2 if len(runs) < 4 else 4) or (
            " " not in text and bool(name_inside(text, self.cast.language))
        )

    def is_compound(self, word: str) -> bool:
        """Whether one word is made of known names, like "pquandel", and is not a name of its own."""
        if not word.isascii() or (
            word.istitle() and (is_given(word, self.cast.language) or is_surname(word, self.cast.language))
        ):
            return False
        return not self.cast.known(word) and any(
            lexeme for piece in PIECE.findall(word) for _, lexeme in self._segments(piece)
        )

    def handle(self, text: str, personal: bool = True) -> str:
        """With `personal`, unknown words are taken for names; otherwise for other words and codes."""
        runs = [piece for piece in PIECE.findall(text) if not piece.isdecimal()]
        self._meet_strangers(text, runs, personal)
        lexemes = [lexeme for run in runs for _, lexeme in self._segments(run) if lexeme]
        bearers = [person for lexeme in lexemes for person in lexeme.bearers[:20]]
        person = max(bearers, key=lambda person: sum(lexeme in person.roles for lexeme in lexemes), default=self.nobody)
        return PIECE.sub(
            lambda match: "".join(self._part(*segment, person) for segment in self._segments(match[0])), text
        )

    def email(self, email: Email) -> str:
        scheme, colon, local = (
            email.local.rpartition(":") if email.local.lower().startswith("mailto:") else ("", "", email.local)
        )
        dots = [*SPOKEN_DOT.findall(local), ""]
        words = self.handle(SPOKEN_DOT.sub("\0", local)).split("\0")
        local = "".join(word + dot for word, dot in zip(words, dots, strict=False))
        dot = DOT.search(email.domain)
        domain = self._domain(DOT.sub(".", email.domain), mail=True).replace(".", dot[0] if dot else "")
        return scheme + colon + local + email.at + cased_like(email.domain, domain)

    def url(self, url: regex.Match[str]) -> str:
        host, rest = url["host"], URL_PIECE.sub(self._url_piece, url["rest"] or "")
        if host[0] == "[" or host.replace(".", "").isdecimal():
            draw = Draw(self.rng, self.cast.language, self.realistic)
            bare = host.strip("[]")
            host = host.replace(bare, self.domains.setdefault(bare, draw_kind("private_url", [bare], draw)[0]))
        elif not (self.realistic and host.lower() in online("platforms") and rest != (url["rest"] or "")):
            host = cased_like(host, self._domain(host, mail=False))
        user = self.handle(url["user"], personal=False) if url["user"] else ""
        return f"{url['scheme'] or ''}{user}{url['www'] or ''}{host}{url['port'] or ''}{rest}"

    def redraw(self, text: str) -> None:
        """Have every piece of a source text drawn anew."""
        for piece in [*PIECE.findall(text[:500]), *name_words(text[:500], self.cast.language)]:
            for part, lexeme in self._segments(piece):
                self.pieces.pop(fold_word(part), None)
                if lexeme:
                    lexeme.drawn.clear()

    def _meet_strangers(self, text: str, runs: list[str], personal: bool) -> None:
        """Make a person of the names that appear nowhere else."""
        language = self.cast.language
        if personal:
            words = [
                word for run in runs for word in self._unglued(run) if len(word) > 2 and not self._is_generic(word)
            ]
            words = [
                word
                for word in words
                if is_given(word, language) or is_surname(word, language) or not is_ordinary(word, language)
            ]
        else:
            words = name_inside(text, language)
        words = words[:4] if not RANDOM_LOOKING.search(text) or name_inside(text, language) else []
        if strangers := [word for word in words if not self.cast.known(word)]:
            self._adopt(strangers)
            if not all(map(self.cast.known, strangers)):
                self.cast.person([(" ".join(word.capitalize() for word in words), "")])

    def _adopt(self, strangers: list[str]) -> None:
        """Kanji and Thai do not show their Latin spelling, so a Latin name is taken for that of the first person."""
        if self.cast.language not in ("ja", "th") or any(is_given(word, "en") for word in strangers):
            return
        spelled = (
            {id(lexeme) for key, lexeme in self.cast.lexemes.items() if key.isascii()}
            if len(self.cast.lexemes) < 100
            else None
        )
        unspelled = (
            [lexeme for lexeme in dict.fromkeys(self.cast.lexemes.values()) if id(lexeme) not in spelled]
            if spelled is not None
            else []
        )
        unspelled = [lexeme for lexeme in unspelled if lexeme.bearers and lexeme.bearers[0] is unspelled[0].bearers[0]]
        unspelled.sort(key=lambda lexeme: lexeme.bearers[0].roles[lexeme], reverse=len(strangers) == 1)
        self.cast.lexemes.update((fold_word(word), lexeme) for word, lexeme in zip(strangers, unspelled, strict=False))

    def _unglued(self, run: str) -> list[str]:
        """The words of a run of letters: known names, or a given name and what follows it."""
        parts = [part for part, _ in self._segments(run)]
        language = self.cast.language
        if len(parts) > 1 or is_given(run, language) or is_surname(run, language) or len(run) > LONGEST_RUN:
            return parts
        cuts = [
            cut
            for cut in range(len(run) - 2, 0, -1)
            if (cut == 1 or is_given(run[:cut], language)) and is_surname(run[cut:], language) and len(run) - cut > 3
        ]
        cuts += [cut for cut in range(len(run) - 4, 3, -1) if is_given(run[:cut], language)]
        return [run[: cuts[0]], run[cuts[0] :]] if cuts else parts

    def _segments(self, run: str) -> Iterator[tuple[str, Lexeme | None]]:
        """A run of letters cut around the longest known name in it, and so on for the rest."""
        folded = fold_word(run)
        if len(run) > 1 and not run.isdecimal() and len(run) <= LONGEST_RUN:
            if whole := self.cast.lexemes.get(folded) or self.cast.known(run):
                yield run, whole
                return
            for length in range(len(run) - 1, 1, -1) if len(folded) == len(run) and not self._is_generic(run) else ():
                for start in range(len(run) - length + 1):
                    end = start + length
                    if folded[start:end] in self.cast.lexemes and self._is_cut(folded, start, end):
                        yield from self._segments(run[:start])
                        yield run[start:end], self.cast.lexemes[folded[start:end]]
                        yield from self._segments(run[end:])
                        return
        if run:
            yield run, None

    def _is_cut(self, run: str, start: int, end: int) -> bool:
        """A short name turns up in other words by chance, so it must leave an initial or another name."""
        if end - start > 4 or script_of(run) != "LATIN":
            return True
        rest = run[:start] + run[end:]
        return (not start or end == len(run)) and (
            rest in self.cast.lexemes
            or (end - start > 2 and (len(rest) == 1 or not frequency(run, "en")))
            or len(rest) == 1
        )

    def _part(self, part: str, lexeme: Lexeme | None, person: Person) -> str:
        if lexeme:
            bearer = person if lexeme in person.roles or not lexeme.bearers else lexeme.bearers[0]
            return self.cast.word(part, lexeme, bearer, bare=part.isascii())
        if self._is_generic(part):
            return part
        if len(part) < 3 and part.isalpha() and person is not self.nobody and script_of(part) == "LATIN":
            return "".join(self.cast.initial(letter, person) for letter in part)
        return self._other(part)

    def _other(self, piece: str) -> str:
        """A word for a word, a year for a year, and random characters for the rest."""
        folded = fold_word(piece)
        if folded not in self.pieces:
            if YEAR.fullmatch(piece):
                drawn = str(int(piece) - self.rng.randint(1, 9))
            elif (
                piece.isascii()
                and piece.isalpha()
                and len(piece) > 2
                and not piece.isupper()
                and (frequency(piece, self.cast.language) or piece.islower())
            ):
                drawn = self._word()
            else:
                drawn = same_shape(piece, self.rng)
            self.pieces[folded] = drawn
        drawn = self.pieces[folded]
        return drawn.capitalize() if piece.istitle() and piece.isalpha() else cased_like(piece, drawn)

    def _word(self) -> str:
        words = [word for word in self.rng.sample(online("words"), 20) if word not in self.cast.private]
        fresh = (
            next((word for word in words if word not in self.used), None)
            or "".join(words[:3])
            or same_shape("lorem", self.rng)
        )
        self.used.add(fresh)
        return fresh

    def _url_piece(self, match: regex.Match[str]) -> str:
        piece = match[0]
        if match["extension"] or (match["key"] and not self.holds_name(piece)) or regex.fullmatch(r"v\d", piece):
            return piece
        if RANDOM_LOOKING.search(piece) and not self.holds_name(piece):
            return self._other(piece)
        return self.handle(piece, personal=False)

    def _domain(self, domain: str, mail: bool) -> str:
        domain = fold_word(domain).removeprefix("www.")
        if domain not in self.domains:
            shared = domain in online("providers") or domain in online("reserved")
            if self.realistic and shared:
                options = [other for other in online("providers")[:6] if other != domain]
                self.domains[domain] = self.rng.choice(options)
            elif self.realistic:
                ending = domain.rpartition(".")[2] if "." in domain else "com"
                self.domains[domain] = (
                    f"{self._word()}{self._word()}.{ending if ending.isalpha() and len(ending) < 5 else 'com'}"
                )
            else:
                free = [
                    name
                    for name in online("reserved")
                    if name not in self.private_domains and not domain.endswith(name)
                ]
                parent = self.rng.choice(free or ["example"])
                unused = [name for name in free if name not in self.used]
                self.domains[domain] = (
                    self.rng.choice(unused) if shared and mail and unused else f"{self._word()}.{parent}"
                )
                self.used.add(self.domains[domain])
        return self.domains[domain]

    def _is_generic(self, word: str) -> bool:
        folded = fold_word(word)
        return folded in listed(self.cast.language, "generic", "formal") and folded not in self.cast.lexemes
