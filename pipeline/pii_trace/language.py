"""Tell a conversation's language and whether it holds structured text."""

from collections.abc import Sequence

import py3langid
import regex

from pii_trace.records import Conversation, Turn

SAMPLE_CHARACTERS = 1000
NOT_PROSE = regex.compile(r"```.*?(?:```|$)|(?<!\S)[^\s@/_=\d{}]*+[@/_=\d{}]\S*+", regex.DOTALL)
STRUCTURE = regex.compile(
    r"""```|"\s?:\s?["\[{\d]|</\w+>|^\|.*\|\s*?$|^(?:[^,;\t\n]{0,40}+[,;\t]){2,30}+[^,;\t\n]{0,40}+\n(?:[^,;\t\n]{0,40}+[,;\t]){2}""",
    regex.MULTILINE,
)


def language_of(conversation: Conversation) -> str:
    """The stated language without its region, or else the detected one; "und" when there are no words."""
    if stated := regex.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", (conversation.language or "").lower()):
        return str(stated[1])
    return text_language("\n".join(turn.text[:SAMPLE_CHARACTERS] for turn in _spoken(conversation.turns)[:8]))


def text_language(text: str) -> str:
    prose = NOT_PROSE.sub(" ", text)
    # Scripts without spaces lose whole sentences to one digit, so the raw text is the better sample then.
    sample = prose if len(prose) * 3 > len(text) else text
    return str(py3langid.classify(sample[: 2 * SAMPLE_CHARACTERS])[0]) if regex.search(r"\p{L}", sample) else "und"


def is_structured(turns: Sequence[Turn]) -> bool:
    """Whether any turn holds code, a table or a record."""
    return any(STRUCTURE.search(turn.text) for turn in turns)


def _spoken(turns: Sequence[Turn]) -> Sequence[Turn]:
    return [turn for turn in turns if turn.role in ("user", "assistant")] or turns
