"""Counts that describe a set of released rows."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Self

from pii_trace.records import Released

LENGTHS = {0: "<300", 300: "300–1k", 1000: "1k–3k", 3000: "3k–10k", 10_000: "10k–100k", 100_000: "100k+"}
MENTION_COUNTS = {1: "1", 2: "2", 3: "3–5", 6: "6–10", 11: "11+"}
STRATUM_LENGTHS = (1000, 10_000)  # between short, middling and long rows


@dataclass
class Statistics:
    conversations: int = 0
    turns: int = 0
    characters: int = 0
    shortest: int = 0
    longest: int = 0
    mentions: int = 0
    identifiers: int = 0
    with_pii: int = 0
    with_repeat: int = 0
    with_cross_turn_repeat: int = 0
    structured: int = 0
    paraphrased: int = 0
    judged_for_sensitivity: int = 0
    sensitive: int = 0
    labels: Counter[str] = field(default_factory=Counter)  # mentions
    languages: Counter[str] = field(default_factory=Counter)
    lengths: Counter[str] = field(default_factory=Counter)
    mention_counts: Counter[str] = field(default_factory=Counter)  # identifiers

    def add(self, row: Released) -> None:
        length = _length_of(row)
        turns_by_entity = defaultdict(list)
        for span in row.spans:
            turns_by_entity[span.entity_id].append(span.turn)
            self.labels[span.label] += 1
        for turns in turns_by_entity.values():
            self.mention_counts[bucket(MENTION_COUNTS, len(turns))] += 1
        self.shortest = min(self.shortest, length) if self.conversations else length
        self.longest = max(self.longest, length)
        self.conversations += 1
        self.turns += len(row.turns)
        self.characters += length
        self.mentions += len(row.spans)
        self.identifiers += len(turns_by_entity)
        self.with_pii += bool(row.spans)
        self.with_repeat += len(turns_by_entity) < len(row.spans)
        self.with_cross_turn_repeat += any(turns[0] != turns[-1] for turns in turns_by_entity.values())
        self.structured += row.structured
        self.paraphrased += row.paraphrased
        self.judged_for_sensitivity += row.sensitive is not None
        self.sensitive += bool(row.sensitive)
        self.languages[row.language] += 1
        self.lengths[bucket(LENGTHS, length)] += 1

    def merge(self, other: Self) -> None:
        shortest = min((each.shortest for each in (self, other) if each.conversations), default=0)
        longest = max(self.longest, other.longest)
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)
        self.shortest, self.longest = shortest, longest

    def sort(self) -> None:
        """Order the counts by size, as the order in which they first came up is the source's."""
        for counts in (self.labels, self.languages, self.lengths, self.mention_counts):
            ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
            counts.clear()
            counts.update(dict(ranked))

    def by_length(self) -> list[tuple[str, int]]:
        return [(name, self.lengths[name]) for name in LENGTHS.values()]

    def by_mention_count(self) -> list[tuple[str, int]]:
        return [(name, self.mention_counts[name]) for name in MENTION_COUNTS.values()]


def _length_of(row: Released) -> int:
    return sum(len(turn.text) for turn in row.turns)


def stratum_of(row: Released) -> str:
    """What the splits are balanced by."""
    return f"{row.language} {bool(row.spans)} {bisect_right(STRATUM_LENGTHS, _length_of(row))}"


def bucket(buckets: dict[int, str], value: int) -> str:
    """`buckets` has each name under its least value, in rising order."""
    return next(name for least, name in reversed(buckets.items()) if value >= least)
