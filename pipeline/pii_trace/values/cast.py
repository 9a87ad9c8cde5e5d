"""The synthetic people of one conversation.

Names are replaced word by word. So relatives still share a surname, and a name reads the same in an email address.
"""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pii_trace.forms.folding import fold_word
from pii_trace.forms.inflection import Role, decline, read_name, surname_for
from pii_trace.forms.lexicon import Gender, is_given, names
from pii_trace.forms.names import is_handle, name_words, words_of
from pii_trace.forms.scripts import NOT_LATIN, cased_like, has_case, language_for, script_of
from pii_trace.forms.spellings import keys_of, romanise, same_word, skeleton
from pii_trace.values.kinds import same_shape
from pii_trace.values.pools import candidates, locale_of, sound
from pii_trace.values.roles import gender_from, roles_in

ABJADS_AND_ABUGIDAS = ("ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "THAI")


@dataclass(eq=False, slots=True)
class Lexeme:
    """One word of the source's names, in all its spellings."""

    word: str
    locale: str
    bearers: list["Person"] = field(default_factory=list)
    drawn: dict[tuple[Role, Gender], str] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Person:
    gender: Gender
    roles: dict[Lexeme, Role] = field(default_factory=dict)
    initials: dict[str, str] = field(default_factory=dict)  # for initials whose words are never written out


class Cast:
    def __init__(self, language: str, rng: random.Random, private: Iterable[str], written: Collection[str]) -> None:
        """No name will hold one of the `private` words, or be one of the folded words `written` in the conversation."""
        self.language, self.rng, self.written = language, rng, written
        self.lexemes: dict[str, Lexeme] = {}
        self.by_sound: dict[str, Lexeme] = {}
        self.private = {key for word in private for key in keys_of(word, language)}
        self.private_letters = {letter for key in self.private for letter in key if script_of(letter) == "CJK"}
        self.taken: set[str] = set()

    def introduce(self, word: str, name: str) -> Lexeme:
        """The lexeme of a word of `name`, which is new if the word is."""
        if known := self.known(word):
            return known
        locale = locale_of(word, name, self.language)
        foreign = is_given(word, "en") or fold_word(word) in names("en").surnames
        if script_of(word) == "LATIN" and self.language in NOT_LATIN and not foreign:
            locale = self.language  # a romanised name
        lexeme = Lexeme(word, locale)
        for key in keys_of(word, self.language):
            self.lexemes.setdefault(key, lexeme)
        if script_of(word) in ABJADS_AND_ABUGIDAS and len(skeleton(word)) > 1:
            self.by_sound.setdefault(skeleton(word), lexeme)
        return lexeme

    def known(self, word: str) -> Lexeme | None:
        keys = keys_of(word, self.language)
        for key in (fold_word(word), *sorted(keys)):
            if key in self.lexemes and same_word(keys, keys_of(self.lexemes[key].word, self.language)):
                return self.lexemes[key]
        return self.by_sound.get(skeleton(word)) if self.by_sound and word.isascii() else None

    def person(self, mentions: Sequence[tuple[str, str]]) -> Person:
        """One person, from their mentions, each with the folded word before it."""
        mentions = sorted(mentions, key=lambda mention: -len(name_words(mention[0], self.language)))
        person = Person(gender_from(mentions, self.language) or self.rng.choice(("m", "f")))
        for text, before in mentions:
            roles = roles_in(text, before, person.gender, self.language)
            for word, role in zip(name_words(text, self.language), roles, strict=True):
                lexeme = self._lexeme(word, text, person)
                if lexeme not in person.roles:
                    person.roles[lexeme] = role
                    lexeme.bearers.append(person)
        return person

    def name(self, text: str, before: str, person: Person) -> str:
        """The person's synthetic name in the form of one mention."""
        words = words_of(text, self.language)
        lemmas = {key for lexeme in person.roles for key in keys_of(lexeme.word, self.language)}
        reading = next(
            filter(None, read_name(name_words(text, self.language), self.language, person.gender, before, lemmas)), None
        )
        gender, case = (reading.gender, reading.case) if reading else (person.gender, "nom")
        technical = is_handle(text) or (
            text.isascii() and " " not in text and not text.istitle() and not text.isupper()
        )
        bare = technical or (
            text.isascii()
            and not all(lexeme.word.isascii() for lexeme in person.roles)
            and case == "nom"
            and self._lost_accents(text, person)
        )
        pieces, cursor = [], 0
        for word, following in zip(words, [*words[1:], None], strict=True):
            pieces.append(_other_digits(text[cursor : word.start], self.rng))
            cursor = word.end
            if word.kind == "title":
                pieces.append(word.text)
            elif word.kind == "initial":
                pieces.append(self.initial(word.text, person))
            elif word.kind == "particle":  # "van" and "de" belong to the surname that is going
                cursor = following.start if following else cursor
            else:
                pieces.append(self.word(word.text, self._lexeme(word.text, text, person), person, gender, case, bare))
        return "".join([*pieces, _other_digits(text[cursor:], self.rng)])

    def word(
        self,
        like: str,
        lexeme: Lexeme,
        person: Person,
        gender: Gender | None = None,
        case: str = "nom",
        bare: bool = False,
    ) -> str:
        """A lexeme's replacement in the script and casing of `like`; with `bare`, without accents."""
        role, gender = person.roles.get(lexeme, "given"), gender or person.gender
        word = self._drawn(lexeme, role, gender)
        home = language_for(word, lexeme.locale)
        if role == "surname" and gender == "f":
            word = surname_for(word, "f", home)
        if case != "nom":
            word = decline(word, gender, role, case, home).capitalize()
        if script_of(like) == "LATIN" and (bare or script_of(word) != "LATIN"):
            word = romanise(word, home) or word
        return cased_like(like, word)

    def initial(self, letter: str, person: Person) -> str:
        folded = fold_word(letter)
        owners = (
            lexeme for lexeme in person.roles if any(key[:1] == folded for key in keys_of(lexeme.word, self.language))
        )
        if owner := next(owners, None):
            drawn = self.word(letter, owner, person, bare=letter.islower())[0]
        else:
            drawn = person.initials.setdefault(folded, same_shape(letter, self.rng))
        return drawn.upper() if letter.isupper() else drawn.lower()

    def _lexeme(self, word: str, name: str, person: Person) -> Lexeme:
        keys = keys_of(word, self.language)
        own = (lexeme for lexeme in person.roles if same_word(keys, keys_of(lexeme.word, self.language)))
        return next(own, None) or self.introduce(word, name)

    def _lost_accents(self, text: str, person: Person) -> bool:
        return any(
            fold_word(lexeme.word) != lexeme.word.lower()
            for word in name_words(text, self.language)
            if (lexeme := self._lexeme(word, text, person))
        )

    def _drawn(self, lexeme: Lexeme, role: Role, gender: Gender) -> str:
        slot = (role, "m" if role == "surname" else gender)
        if slot not in lexeme.drawn:
            model = self._nominative(lexeme, role, gender)
            options = candidates(lexeme.word, lexeme.locale, role, gender, self.rng)
            name = next(
                name for name, choosy in options if self._is_free(name) and (not choosy or self._suits(name, model))
            )
            lexeme.drawn[slot] = name
            self.taken |= keys_of(name, self.language)
        return lexeme.drawn[slot]

    def _nominative(self, lexeme: Lexeme, role: Role, gender: Gender) -> str:
        reading = read_name([lexeme.word], self.language, gender)[0]
        lemma = reading.lemma if reading else lexeme.word
        return (
            surname_for(lemma, "m", language_for(lemma, self.language))
            if role == "surname" and gender == "f"
            else lemma
        )

    def _is_free(self, name: str) -> bool:
        keys = keys_of(name, self.language)
        if fold_word(name) in self.taken or not keys.isdisjoint(self.private):
            return False
        return self.private.isdisjoint(piece for key in keys for piece in _pieces(key))

    def _suits(self, name: str, model: str) -> bool:
        folded = fold_word(name)
        if (
            folded in self.written
            or not self.private_letters.isdisjoint(name)
            or not keys_of(name, self.language).isdisjoint(self.taken)
        ):
            return False
        # An initial is a piece of the name too, and so is a syllable.
        shared = folded[:1] == fold_word(model)[:1] or (script_of(name) == "HANGUL" and not set(name).isdisjoint(model))
        return not shared and (
            script_of(name) != script_of(model) or sound(name, self.language) == sound(model, self.language)
        )


def _pieces(word: str) -> Iterator[str]:
    shortest = 3 if has_case(word) else 2
    return (
        word[start:end]
        for start in range(min(len(word), 30))
        for end in range(start + shortest, min(len(word), 30) + 1)
    )


def _other_digits(gap: str, rng: random.Random) -> str:
    return same_shape(gap, rng) if any(map(str.isdecimal, gap)) else gap
