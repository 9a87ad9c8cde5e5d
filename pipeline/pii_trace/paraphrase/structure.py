"""Tell the parts of a turn that must stay as they are from its prose."""

from collections.abc import Callable, Iterator
from itertools import groupby

import regex

Range = tuple[int, int]

FENCED = regex.compile(r"(```|(?<![^\n])~~~).*?(?:\1|\Z)", regex.DOTALL)
INLINE = regex.compile(
    r"""
      `[^`\n]{1,300}+`
    | \$\$[^$]{1,2000}+\$\$ | \\\[[^\n]{1,300}?\\\] | \\\([^\n]{1,300}?\\\)    # formulas
    | <([A-Za-z][\w:-]{0,60}+)[^<>\n]{0,300}+>[^<>\n]{0,80}+</\1>             # an element with a short value
    | <[/?!]?[A-Za-z][^<>\n]{0,300}+>                                         # other markup
    | \b(?:https?|ftp)://[!-~]*[A-Za-z0-9/=]
    | [!-~]{40,}+                                                             # hashes, paths, encoded data
    """,
    regex.VERBOSE,
)
FIXED_LINE = regex.compile(
    r"""
      [ ]*+\|.*\|\s*+$                                                        # a table's row
    | [^\t]++\t[^\t]*+\t                                                      # tab-separated values
    | (?:[ ]{4}|\t)\s*+(?![-*+•]\s|\d++[.)]\s)(?=.{0,200}?(?:[=_{}]|\w\(|return\b))   # indented code
    | \s*+(?:def[ ]\w++\(|class[ ]\w++[ ]?[:({]|import[ ][\w.]++(?:[ ]as[ ]\w++)?;?$
        | from[ ][\w.]++[ ]import[ ]|\#include|\#!/
        | (?:SELECT|INSERT[ ]INTO|UPDATE|DELETE[ ]FROM|CREATE[ ]TABLE|FROM|WHERE|VALUES)[ ](?=.{0,200}?[a-z*(])
        | \$[ ][a-z] | >>>[ ] | Traceback[ ]\( | File[ ]" | at[ ][\w.$]++\(
        | \[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d                                 # a line of a log
        | [\w.]++[ ]?=[ ]?\S++$)
    | (?=.{0,200}?(?:=|\w\()).*+(?<=[;{}])                                     # a statement
    """,
    regex.VERBOSE,
)
FIELD_LINE = regex.compile(
    r"\s*+(?:[-*•]\s++)?(?:[^\s:：]{1,20}+[ ]?){1,4}+[:：](?:\s*+[!-~\w]{1,60}+(?<![^\d\W][.!?])){0,5}+\s*+$"
)
DELIMITER = regex.compile(r"[,;](?![ ]|$)")
SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
LINE = regex.compile(r"[^\r\n]++")
BRACE = regex.compile(r"[{}]")
QUOTED_KEY = regex.compile(r"""\{\s{0,80}+\\?["'][^"'\n]{1,80}+["']\s?:""")


def fixed_ranges(text: str) -> Iterator[Range]:
    """Code, tables, records, formulas and links, in no order and perhaps overlapping."""
    for pattern in (FENCED, INLINE):
        yield from (match.span() for match in pattern.finditer(text))
    yield from _objects(text)
    lines = list(LINE.finditer(text))
    yield from (line.span() for line in lines if FIXED_LINE.match(line[0]))
    # One such line may be prose; several in a row are a record or a table.
    yield from _runs(lines, lambda line: len(line) < 120 and bool(FIELD_LINE.match(line)), least=3)
    yield from _runs(lines, _delimiters_in, least=2)


def _delimiters_in(line: str) -> int:
    count = len(DELIMITER.findall(line))
    return count if count > 1 and not line.endswith(SENTENCE_ENDS) else 0


def _runs(lines: list[regex.Match[str]], shape_of: Callable[[str], int], least: int) -> Iterator[Range]:
    """Runs of lines that have the same shape, other than 0."""
    for shape, group in groupby(lines, lambda line: shape_of(line[0])):
        if shape and len(run := list(group)) >= least:
            yield run[0].start(), run[-1].end()


def _objects(text: str) -> Iterator[Range]:
    """JSON and the like. An object that never closes, as in a cut-off tool result, runs to the end of its line."""
    opened: list[int] = []
    for brace in BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and QUOTED_KEY.match(text, start := opened.pop()):
            yield start, brace.end()
    end = 0
    for start in opened:
        if start >= end and QUOTED_KEY.match(text, start) and (line := LINE.match(text, start)):
            end = line.end()
            yield start, end
