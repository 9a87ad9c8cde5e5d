"""Tell a conversation's language and whether it holds structured text."""

from collections.abc import Sequence

import py3langid
import regex

from pii_trace.records import Conversation, Turn

SAMPLE_CHARACTERS = 1000
COMMON = "de fr it es pt nl pl cs vi uk el he ar hi bn th zh ja ko"
# In log odds. A few words, half of them names, are otherwise taken for a language that is rare in chats.
HEAD_START = dict.fromkeys(COMMON.split(), 5) | {"ru": 8, "en": 12}
NOT_PROSE = regex.compile(r"```.*?(?:```|$)|(?<!\S)[^\s@/_=\d{}]*+[@/_=\d{}]\S*+", regex.DOTALL)
STRUCTURE = regex.compile(
    r"""```                        # a code block
    | "\s?:\s?["\[{\d]             # JSON
    | </\w+>                       # XML or HTML
    | ^\|.*\|[ \r]*$               # a Markdown table
    | ^(?:[^,;\t\n]{0,40}+[,;\t](?![ ])){2}.*\n(?:[^,;\t\n]{0,40}+[,;\t](?![ ])){2}  # two rows of CSV
    """,
    regex.MULTILINE | regex.VERBOSE,
)


def language_of(conversation: Conversation) -> str:
    """The stated language without its region, or else the detected one; "und" when there are no words."""
    if stated := regex.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", (conversation.language or "").lower()):
        return str(stated[1])
    return text_language("\n".join(turn.text[:SAMPLE_CHARACTERS] for turn in spoken(conversation.turns)[:8]))


def text_language(text: str) -> str:
    prose = NOT_PROSE.sub(" ", text)
    # Scripts without spaces lose whole sentences to one digit, so the raw text is the better sample then.
    sample = prose if len(prose) * 3 > len(text) else text
    if not regex.search(r"\p{L}", sample):
        return "und"
    # Three-letter codes are mostly varieties, such as Wu or Egyptian Arabic, whose main language serves better here.
    scores = {code: score for code, score in py3langid.rank(sample[: 2 * SAMPLE_CHARACTERS]) if len(code) == 2}
    return str(max(scores, key=lambda code: scores[code] + HEAD_START.get(code, 0)))


def is_structured(turns: Sequence[Turn]) -> bool:
    """Whether any turn holds code, a table or a record."""
    return any(STRUCTURE.search(turn.text) for turn in turns)


def spoken(turns: Sequence[Turn]) -> Sequence[Turn]:
    """Without system prompts and tool output, which are boilerplate, unless there is nothing else."""
    return [turn for turn in turns if turn.role in ("user", "assistant")] or turns
