"""What every kind of value is drawn with."""

import random
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True, slots=True)
class Draw:
    """Make one for each conversation, and copy it with `dataclasses.replace` for each attempt."""

    rng: random.Random
    language: str
    realistic: bool = False  # phone numbers and IP addresses may be in use
    _: KW_ONLY
    day_shift: int  # from `draw_day_shift`. It has no default, since anyone could undo a known offset
    attempt: int = 0  # how many values for this entity were turned down; small pools widen as it grows
    day_first: bool = False  # an English conversation writes 25/12/2020; see `writes_day_first`
    places: dict[str, str] = field(default_factory=dict)  # so that two addresses in one town stay in one town
