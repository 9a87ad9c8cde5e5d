"""The settings of a build, from a TOML file and command-line options."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationError

from pii_trace.errors import UsageError
from pii_trace.llm.settings import LLMSettings
from pii_trace.readers.options import ReadOptions
from pii_trace.release.settings import ReleaseSettings
from pii_trace.settings import Settings


class AuditSettings(Settings):
    share: float = Field(0.05, ge=0, le=1)
    """The share of finished records that the auditor reads."""
    minimum: int = Field(20, ge=0)
    """The least number of records that it reads."""


class RunSettings(Settings):
    """How the work is spread. None of this changes the release."""

    runner: Literal["local", "dask"] = "local"
    """`dask` runs the shards through Prefect's Dask task runner."""
    workers: PositiveInt | None = None
    """Worker processes; by default, one for each core."""
    dask_address: str | None = None
    """The scheduler of a running Dask cluster; by default a local cluster is started."""
    prefect_api_url: str | None = None
    """Your own Prefect server; by default the run starts a private one."""
    shard_size: PositiveInt = 500
    """The most conversations in one shard."""


class Config(Settings):
    annotators: tuple[str, ...] = Field(("local",), min_length=1)
    """Whatever any of them marks is replaced."""
    paraphraser: str | None = None
    """An LLM. Without one, the wording is kept."""
    auditor: str | None = None
    """An LLM or a detector."""
    realistic_values: bool = False
    """Draw domains, IP addresses and phone numbers that may be real. For private training sets only."""
    limit: PositiveInt | None = None
    """Read at most this many conversations."""
    input: ReadOptions = ReadOptions()
    audit: AuditSettings = AuditSettings()
    llm: LLMSettings = LLMSettings()
    release: ReleaseSettings = ReleaseSettings()
    run: RunSettings = RunSettings()

    @property
    def audited_by(self) -> str:
        # A run that chose to do without the embedded model should not download it for the audit.
        return self.auditor or ("local" if "local" in self.annotators else "rules")
