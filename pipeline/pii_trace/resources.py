"""Find the folders that sit beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path
from typing import Literal


def bundled(name: Literal["flows", "prompts", "schemas"]) -> Path:
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name
