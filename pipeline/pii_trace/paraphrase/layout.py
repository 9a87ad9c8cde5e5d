"""Give new wording the layout of the old, which models do not keep."""

import regex

KEEP = regex.compile(r"\[(KEEP_\d{1,9})(?::[ ]?\p{L}{1,15})?\]")


def laid_out_like(old: str, new: str) -> str:
    """The new text with the old one's margins, and with code and tables on lines of their own."""
    starting, ending = _at_line_edges(old)
    parts = KEEP.split(new.strip())  # prose and the names of KEEPs, in turn
    for index in range(1, len(parts), 2):
        before, name, after = parts[index - 1 : index + 2]
        if name in starting and "\n" not in _margins(before)[1]:
            before = before.rstrip() + "\n"
        if name in ending and "\n" not in _margins(after)[0]:
            after = "\n" + after.lstrip(" .,")
        parts[index - 1 : index + 2] = before, f"[{name}]", after
    leading, trailing = _margins(old)
    return leading + "".join(parts).strip() + trailing


def _at_line_edges(text: str) -> tuple[set[str], set[str]]:
    """The KEEPs that must start a line, and those that must end one. Inline code that opens a text need do neither."""
    starting, ending = set(), set()
    lines = [line.strip() for line in text.strip().split("\n")]
    for number, line in enumerate(lines):
        for keep in KEEP.finditer(line):
            first, last = keep.start() == 0, keep.end() == len(line)
            if first and (last or number > 0):
                starting.add(keep[1])
            if last and (first or number < len(lines) - 1):
                ending.add(keep[1])
    return starting, ending


def _margins(text: str) -> tuple[str, str]:
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
