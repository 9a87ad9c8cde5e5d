"""What was read and what was left out, in counts and positions. It holds no text."""

from collections import Counter
from dataclasses import dataclass, field

MOST_POSITIONS = 10


@dataclass
class Tally:
    formats: Counter[str] = field(default_factory=Counter)  # conversations read, by format
    turns: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # conversations (or rows): empty, malformed, too_long
    positions: list[str] = field(default_factory=list)  # of the first few that were malformed or too long
    left_out: Counter[str] = field(default_factory=Counter)  # turns: system, tool, reasoning, other_branch, ...
    unread: Counter[str] = field(default_factory=Counter)  # files in folders and archives, by reason
    unread_names: list[str] = field(default_factory=list)  # the first few that look like data

    @property
    def conversations(self) -> int:
        return self.formats.total()

    def skip(self, reason: str, position: str) -> None:
        self.skipped[reason] += 1
        if len(self.positions) < MOST_POSITIONS:
            self.positions.append(position)

    def pass_over(self, name: str) -> None:
        self.unread["unknown_format"] += 1
        if len(self.unread_names) < MOST_POSITIONS:
            self.unread_names.append(name)

    def headline(self) -> str:
        formats = listed(self.formats) if len(self.formats) > 1 else "".join(self.formats)
        return f"Format: {formats}. Conversations: {self.conversations:,}. Turns: {self.turns:,}."

    def notes(self) -> list[str]:
        """A line for each kind of thing that was left out."""
        lines = []
        if self.left_out:
            hint = " --all-roles keeps system and tool turns." if self.left_out.keys() & {"system", "tool"} else ""
            lines.append(f"Turns left out: {listed(self.left_out)}.{hint}")
        if self.skipped:
            lines.append(f"Records skipped: {listed(self.skipped)}.")
            lines += [f"  {position}" for position in self.positions]
        if self.unread:
            lines.append(f"Files not read: {listed(self.unread)}.")
            lines += [f"  {name}" for name in self.unread_names]
        return lines


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.most_common())
