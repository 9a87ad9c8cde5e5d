"""The base of every group of settings, and how they are read."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from pii_trace.errors import UsageError


class Settings(BaseModel):
    """Frozen, and strict about names: a misspelt key must never be silently ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


def validated[S: Settings](kind: type[S], settings: dict[str, Any]) -> S:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(str(part) for part in problem["loc"])
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise UsageError(f"Setting {name}: {cause.removeprefix('Value error, ')}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read the config {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"The config {path} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"The config {path} is not valid TOML: {error}.") from None
