"""The tables in data/."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal


@cache
def table(name: Literal["places", "fiction_phones"]) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text("utf-8"))
