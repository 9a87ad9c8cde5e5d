"""The synthetic people of one conversation.

Names are replaced word by word. So relatives still share a surname, and a name reads the same in an email address.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from pii_trace.forms.folding import fold_word
from pii_trace.forms.han import simplified, traditional
from pii_trace.forms.inflection import Role, decline, feminine, masculines, read_name
from pii_trace.forms.lexicon import Gender, is_given, is_listed_name, is_surname, names
from pii_trace.forms.names import Word, is_handle, name_words, words_of
from pii_trace.forms.near_misses import NearNames
from pii_trace.forms.scripts import KANA, NOT_LATIN, TO_KATAKANA, cased_like, has_case, language_for, script_of
from pii_trace.forms.spellings import keys_in_name, keys_of, romanise, same_word, skeleton
from pii_trace.values.kinds import same_shape
from pii_trace.values.memory import Memory
from pii_trace.values.pools import Pools, locale_of, sound
from pii_trace.values.roles import Mention, gender_from, roles_in

MATCHED_BY_CONSONANTS = ("ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "THAI")
LONGEST_SEARCHED = 30  # letters of a name, for the private names inside it


@dataclass(eq=False, slots=True)
class Lexeme:
    """One word of the source's names, in all its spellings."""

    word: str
    locale: str
    bearers: list[Person] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Person:
    gender: Gender
    roles: dict[Lexeme, Role] = field(default_factory=dict)


class Cast:
    def __init__(
        self,
        language: str,
        rng: random.Random,
        private: Collection[str],
        written: Collection[str],
        aliases: dict[str, str],
    ) -> None:
        """No name will hold one of the `private` words, or be one of the folded words `written` in the conversation."""
        self.language, self.rng, self.written, self.aliases = language, rng, written, aliases
        self.people: list[Person] = []
        self.lexemes: dict[str, Lexeme] = {}
        self.by_consonants: dict[str, Lexeme] = {}
        self.private = {key for word in private for key in self.keys(word)}
        self.private_letters = {letter for key in self.private for letter in key if script_of(letter) == "CJK"}
        self.near_private = NearNames(sorted(map(fold_word, private)))  # a set's order varies by process
        self.taken: set[str] = set()
        self.pools = Pools(rng, self.is_free)
        self.memory = Memory()

    def keys(self, word: str) -> frozenset[str]:
        keys, alias = keys_of(word, self.language), self.aliases.get(fold_word(word))
        return keys | keys_of(alias, self.language) if alias else keys

    def known(self, word: str) -> Lexeme | None:
        if fold_word(word) in self.lexemes:
            return self.lexemes[fold_word(word)]
        keys = self.keys(word)
        for key in sorted(keys):
            if key in self.lexemes and same_word(keys, self.keys(self.lexemes[key].word)):
                return self.lexemes[key]
        return self.by_consonants.get(skeleton(word)) if self.by_consonants and word.isascii() else None

    def introduce(self, word: str, name: str) -> Lexeme:
        """The lexeme of a word of `name`, which is new if the word is."""
        lexeme = self.known(word) or Lexeme(word, self._locale(word, name))
        for key in keys_in_name(word, name, self.language):
            self.lexemes.setdefault(key, lexeme)
        if script_of(word) in MATCHED_BY_CONSONANTS:
            for consonants in (skeleton(word), skeleton(word.removeprefix("ال"))):
                if len(consonants) > 1:
                    self.by_consonants.setdefault(consonants, lexeme)
        return lexeme

    def words(self, text: str) -> Sequence[Word]:
        """The words of a name. A known word stays whole, though it may look like a surname and a given name."""
        words = words_of(text, self.language)
        if len(words) > 1 and words[0].end == words[1].start and words[0].kind == words[1].kind:
            whole = Word(words[0].start, words[0].text + words[1].text, "name")
            return [whole, *words[2:]] if fold_word(whole.text) in self.lexemes else words
        return words

    def person(self, mentions: Sequence[Mention]) -> Person:
        mentions = sorted(mentions, key=lambda mention: self._fullness(mention.text), reverse=True)
        person = Person(gender_from(mentions, self.language) or self.rng.choice(("m", "f")))
        for text, before, _ in mentions:
            words = [word.text for word in self.words(text) if word.kind == "name"]
            for word, role in zip(words, roles_in(text, before, person.gender, self.language), strict=False):
                lexeme = self._lexeme(word, text, person)
                if lexeme not in person.roles:
                    # A word that the lexicon does not know in this role keeps the one that it has for others.
                    known = is_surname(word, self.language) if role == "surname" else is_given(word, self.language)
                    settled = lexeme.bearers and not known and role != "middle"
                    person.roles[lexeme] = lexeme.bearers[0].roles[lexeme] if settled else role
                    lexeme.bearers.append(person)
        if len(person.roles) == 2 and len(name_words(mentions[0].text, self.language)) == 1:  # from separate fields
            first, last = sorted(
                person.roles, key=lambda lexeme: (person.roles[lexeme], not is_given(lexeme.word, self.language))
            )
            person.roles |= {first: "given", last: "surname"}
        self.people.append(person)
        return person

    def name(self, mention: Mention, person: Person) -> str:
        """The person's synthetic name in the form of one mention."""
        text, before, _ = mention
        words = self.words(text)
        named = {word.text: self._lexeme(word.text, text, person) for word in words if word.kind == "name"}
        lemmas = {key for lexeme in person.roles for key in self.keys(lexeme.word)}
        reading = next(filter(None, read_name(list(named), self.language, person.gender, before, lemmas)), None)
        case = reading.case if reading else "nom"
        stems = [lexeme.word[:-1] for lexeme in named.values()]
        lost_accents = case == "nom" and any(fold_word(stem) != stem.lower() for stem in stems)
        bare = text.isascii() and (lost_accents or is_handle(text) or (" " not in text and not text.istitle()))
        pieces, cursor = [], 0
        for word, following in zip(words, [*words[1:], None], strict=True):
            pieces.append(text[cursor : word.start])
            cursor = word.end
            if word.kind == "title":
                pieces.append(word.text)
            elif word.kind == "initial":
                pieces.append(self.initial(word.text, person, named.values()))
            elif word.kind == "particle":  # "van" and "de" belong to the surname that is going
                cursor = following.start if following else cursor
            else:
                pieces.append(self.word(word.text, named[word.text], person, case, bare))
        return "".join([*pieces, text[cursor:]])

    def word(self, like: str, lexeme: Lexeme, person: Person, case: str = "nom", bare: bool = False) -> str:
        """A lexeme's replacement in the script and casing of `like`; with `bare`, without accents."""
        role = person.roles.get(lexeme, "given")
        # A man's and a woman's surname are one, in two forms.
        slot = lexeme, role, "m" if role == "surname" else person.gender
        word = self.memory.recall(("name", slot), lambda: self._draw(lexeme, role, person.gender))
        home = language_for(word, lexeme.locale)
        if role == "surname" and person.gender == "f":
            word = feminine(word, home)
        if case != "nom":
            word = decline(word, person.gender, role, case, home).capitalize()
        if script_of(like) == "LATIN" and (bare or script_of(word) != "LATIN"):
            word = romanise(word, home) or word
        elif script_of(like) in KANA and script_of(word) == "CJK":
            word = names("ja").kana.get(word, word).translate(TO_KATAKANA if script_of(like) == "KATAKANA" else {})
        elif home == "zh" and like != lexeme.word and script_of(like) == "CJK":
            word = simplified(word) if simplified(like) == like else traditional(word)
        return cased_like(like, word)

    def initial(self, letter: str, person: Person, written: Collection[Lexeme] = ()) -> str:
        """`written` are the words that stand in full beside the initial."""
        spare = [lexeme for lexeme in person.roles if lexeme not in written]
        folded = fold_word(letter)
        owners = (
            lexeme for lexeme in (*spare, *person.roles) if any(key[:1] == folded for key in self.keys(lexeme.word))
        )
        # How a word of another script is romanised is not always known.
        unspelled = (lexeme for lexeme in spare if written and script_of(lexeme.word) != script_of(letter))
        if owner := next(owners, None) or next(unspelled, None):
            drawn = self.word(letter, owner, person, bare=letter.islower())[0]
        else:  # its word is never written out
            drawn = self.memory.recall(("initial", (person, folded)), lambda: same_shape(letter, self.rng))
        return drawn.upper() if letter.isupper() else drawn.lower()

    def is_free(self, word: str) -> bool:
        """Whether a word is nobody's name yet, and neither holds a private one nor comes near it."""
        folded = fold_word(word)
        if folded in self.taken or self._holds_private(folded):
            return False
        if self.near_private.misspelled_as(folded) or self.near_private.clipped_to(folded):
            return False
        return not any(self._holds_private(key) for key in self.keys(word) if key.isascii() == folded.isascii())

    def _holds_private(self, key: str) -> bool:
        shortest, length = 3 if has_case(key) else 2, min(len(key), LONGEST_SEARCHED)
        pieces = [key[start:end] for start in range(length) for end in range(start + shortest, length + 1)]
        return key in self.private or not self.private.isdisjoint(pieces)

    def _fullness(self, text: str) -> tuple[int, bool, bool, int]:
        """A name in its own script tells more of roles and gender than a transcription does."""
        script = script_of(text)
        return len(name_words(text, self.language)), script != "LATIN", script == "CJK", len(text)

    def _locale(self, word: str, name: str) -> str:
        if script_of(word) == "LATIN" and self.language in NOT_LATIN:
            words, english = name_words(name, self.language), names("en")
            native = any(each.capitalize() in names(self.language).latin.values() for each in words)
            foreign = [fold_word(each) in english.given or fold_word(each) in english.surnames for each in words]
            if not any(foreign) or (native and not all(foreign)):  # a romanised name
                return self.language
        return locale_of(word, name, self.language)

    def _lexeme(self, word: str, name: str, person: Person) -> Lexeme:
        own = (lexeme for lexeme in person.roles if same_word(self.keys(word), self.keys(lexeme.word)))
        return next(own, None) or self.introduce(word, name)

    def _draw(self, lexeme: Lexeme, role: Role, gender: Gender) -> str:
        known = is_listed_name(lexeme.word, self.language)
        if len(lexeme.word) == 2 and lexeme.word.isupper() and not known:  # initials
            return same_shape(lexeme.word, self.rng).capitalize()
        reading = read_name([lexeme.word], self.language, gender)[0]
        model = reading.lemma if reading else lexeme.word
        if (role, gender) == ("surname", "f"):
            model = masculines(model, language_for(model, self.language))[0]
        name = self.pools.draw(lexeme.word, lexeme.locale, role, gender, partial(self._suits, model=model))
        self.taken |= self.keys(name)
        return name

    def _suits(self, name: str, model: str) -> bool:
        folded, script = fold_word(name), script_of(name)
        if folded in self.written or not self.private_letters.isdisjoint(name):
            return False
        # Its romanisation too should be free, but a long list of Chinese names uses up every syllable.
        if any(key in self.taken or self._holds_private(key) for key in self.keys(name)):
            return False
        # An initial is a piece of the name too, and so is a syllable.
        if folded[:1] == fold_word(model)[:1] or (script == "HANGUL" and not set(name).isdisjoint(model)):
            return False
        return script != script_of(model) or sound(name, self.language) == sound(model, self.language)
