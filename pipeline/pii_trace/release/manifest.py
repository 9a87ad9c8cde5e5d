"""manifest.json: what a release holds and how it was made. It has no date, path or host."""

import hashlib
import re
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.release.settings import Split
from pii_trace.release.statistics import Statistics
from pii_trace.summary import AuditSummary

MANIFEST = "manifest.json"
CARD = "README.md"
SHARD = re.compile(r"(?P<folder>data|pii-trace)/(?P<split>train|validation|test)-\d{5}-of-\d{5}\.parquet")
# The libraries whose version decides what is marked, or which values are drawn.
LIBRARIES = ("faker", "phonenumbers", "presidio-analyzer", "pyarrow", "python-stdnum")

# No other name is accepted, so an edited manifest cannot make `publish` upload a file from elsewhere.
ReleasePath = Annotated[str, StringConstraints(pattern=rf"^(?:README\.md|{SHARD.pattern})$")]


class File(BaseModel):
    sha256: str
    bytes: int


class Models(BaseModel):
    annotators: list[str]
    paraphraser: str | None
    auditor: str


class Splitting(BaseModel):
    sizes: dict[Split, int]
    targets: dict[Split, int]
    common_ties: int
    crossing_ties: int

    def notes(self) -> list[str]:
        """Where the splits fall short of what was asked, for the card and the report."""
        notes = []
        if any(abs(self.sizes.get(split, 0) - rows) > rows / 20 for split, rows in self.targets.items()):
            notes.append(
                "The set sizes of the splits could not be met, because related conversations stay together "
                "and rows that were released earlier keep their split."
            )
        if self.common_ties:
            notes.append(
                "Some identifiers or wordings, such as a company's phone number or a form letter, would have tied "
                "most of the conversations together. They were ignored in splitting, so they occur in several splits."
            )
        if self.crossing_ties:
            notes.append(
                "Conversations that were added later are related to rows in more than one split. "
                "The earlier rows kept their splits, so those relations cross splits."
            )
        return notes


class Manifest(BaseModel):
    format_version: Literal[1]
    versions: dict[str, str]
    license: str | None
    models: Models
    prompts: dict[str, str]  # hashes
    realistic_values: bool
    audit: AuditSummary
    splitting: Splitting
    statistics: Statistics
    files: dict[ReleasePath, File] = {}

    def shards(self, folder: str = "data") -> dict[str, str]:
        """The split of each Parquet file in a folder, by path."""
        matches = filter(None, map(SHARD.fullmatch, self.files))
        return {match[0]: match["split"] for match in matches if match["folder"] == folder}


def read_manifest(release: Path) -> Manifest:
    if not (release / MANIFEST).is_file():
        fix = f" Pass {release / 'release'}." if (release / "release" / MANIFEST).is_file() else ""
        raise UsageError(f"{release} is not a release folder: it has no {MANIFEST}.{fix}")
    try:
        return Manifest.model_validate_json((release / MANIFEST).read_bytes())
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), "its JSON")
        raise PiiTraceError(f"{release / MANIFEST} is damaged or of another format version: see {field}.") from None


def describe_file(path: Path) -> File:
    with path.open("rb") as file:
        return File(sha256=hashlib.file_digest(file, "sha256").hexdigest(), bytes=path.stat().st_size)


def versions() -> dict[str, str]:
    return {name: version(name) for name in ("pii-trace", *LIBRARIES)}


def public_name(model: str) -> str:
    """A model's name, unless it could be a path, a host or a vendor's name for one customer's fine-tune."""
    provider, colon, name = model.partition(":")
    plain = re.fullmatch(r"(?:[A-Za-z0-9][\w-]*/)?[A-Za-z0-9][\w.-]*(?::(?!\d+$)[\w.-]+)?", name)
    if colon and (not plain or name.endswith((".gguf", ".safetensors", ".bin")) or Path(name).exists()):
        return f"{provider}:(private model)"
    return model
