"""Deal rows to splits: related rows together, set sizes, a like mix in each, and earlier rows where they were."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pii_trace.release.links import find_ties
from pii_trace.release.settings import Split

# A tie among more rows than this is let go if it would gather over half the run: it is a company's phone number, or a
# form letter, and honouring it would leave nothing to split.
ALWAYS_TIED = 10


class Member(NamedTuple):
    key: str
    links: bytes
    stratum: str | None  # rows of one stratum are spread evenly; None for a record that is not released


@dataclass(frozen=True, slots=True)
class Assignment:
    splits: dict[str, Split]  # by key, earlier rows included
    targets: dict[Split, int]
    common_ties: int  # let go, as most of the run has them
    crossing_ties: int  # between rows that were already in different splits


def assign(members: Sequence[Member], shares: Mapping[Split, float], earlier: Mapping[str, Split]) -> Assignment:
    """Held records take part in the grouping, so that releasing one later does not bridge two splits."""
    groups = _Groups([earlier.get(member.key) for member in members])
    chats, alike, templates = find_ties([member.links for member in members])
    alike += (tie for tie in templates if len(tie) <= ALWAYS_TIED)  # commoner ones are stock phrases
    common = crossing = 0
    # The rarest ties first: they say the most about who is speaking.
    for position, tie in enumerate([*chats, *sorted(alike, key=len)]):
        # A new row follows an earlier row of this very tie, rather than a new one that another tie has placed.
        rows = sorted(tie.tolist(), key=lambda row: members[row].key not in earlier)
        roots = list(dict.fromkeys(map(groups.root, rows)))
        gathers_most = len(roots) > 1 and 2 * sum(groups.sizes[root] for root in roots) > len(members)
        if gathers_most and len(tie) > ALWAYS_TIED and position >= len(chats):
            common += 1
        elif not groups.join(roots):
            crossing += 1

    released: dict[int, list[Member]] = defaultdict(list)
    for row, member in enumerate(members):
        if member.stratum is not None:
            released[groups.root(row)].append(member)

    def turn(root: int) -> tuple[bool, int, str | None]:
        """Settled groups, then large ones while there is room, then one stratum after another."""
        return groups.splits[root] is None, -len(released[root]), released[root][0].stratum

    dealer = _Dealer(shares, sum(map(len, released.values())))
    splits = dict(earlier)
    for root in sorted(released, key=turn):
        split = dealer.deal([member.stratum for member in released[root]], groups.splits[root])
        splits.update((member.key, split) for member in released[root])
    return Assignment(splits, dealer.targets, common, crossing)


class _Groups:
    """Disjoint sets of rows. A set that already has a split never joins one that has another."""

    def __init__(self, splits: list[Split | None]) -> None:
        self.splits = splits
        self.parents = list(range(len(splits)))
        self.sizes = [1] * len(splits)

    def root(self, row: int) -> int:
        while self.parents[row] != row:
            self.parents[row] = self.parents[self.parents[row]]
            row = self.parents[row]
        return row

    def join(self, roots: list[int]) -> bool:
        """Join as many as can be joined to the first that has a split, and say whether that was all of them."""
        first = next((root for root in roots if self.splits[root]), roots[0])
        joining = [root for root in roots if root != first and self.splits[root] in (None, self.splits[first])]
        for root in joining:
            self.parents[root] = first
            self.sizes[first] += self.sizes[root]
        return len(joining) == len(roots) - 1


class _Dealer:
    """Gives each group to the split that is owed most, overall and in the group's strata, and still has room."""

    def __init__(self, shares: Mapping[Split, float], total: int) -> None:
        self.shares = {split: share for split, share in shares.items() if share > 0}
        self.targets = {split: int(share * total) for split, share in self.shares.items()}
        by_remainder = sorted(self.shares, key=lambda split: self.targets[split] - self.shares[split] * total)
        for split in by_remainder[: total - sum(self.targets.values())]:
            self.targets[split] += 1
        self.room = Counter(self.targets)
        self.dealt = 0
        self.seen: Counter[str | None] = Counter()
        self.given: dict[Split, Counter[str | None]] = defaultdict(Counter)

    def deal(self, strata: list[str | None], settled: Split | None) -> Split:
        self.dealt += len(strata)
        self.seen.update(strata)

        def owed(split: Split) -> float:
            share, given = self.shares[split], self.given[split]
            overall = share * self.dealt - (self.targets[split] - self.room[split])
            return overall + sum(share * self.seen[stratum] - given[stratum] for stratum in strata) / len(strata)

        with_room = [split for split in self.shares if self.room[split] >= len(strata)]
        split = settled or (max(with_room, key=owed) if with_room else self.room.most_common(1)[0][0])
        self.room[split] -= len(strata)
        self.given[split].update(strata)
        return split
