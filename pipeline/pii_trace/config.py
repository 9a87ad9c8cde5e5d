"""The settings of a build, from a TOML file and command-line options."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt, field_validator

from pii_trace.errors import UsageError
from pii_trace.llm.settings import LLMSettings, is_llm
from pii_trace.readers.options import ReadOptions
from pii_trace.release.settings import ReleaseSettings
from pii_trace.settings import Settings, read_toml, validated

LLM_NAMES = "openai:MODEL, anthropic:MODEL or transformers:MODEL"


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
    """Worker processes; by default one for each core, or those of the cluster at `dask_address`."""
    dask_address: str | None = None
    """The scheduler of a running Dask cluster; by default a local cluster is started."""
    prefect_api_url: str | None = None
    """Your own Prefect server; by default the run starts a private one."""
    shard_size: PositiveInt = 500
    """The most conversations in one shard."""

    @property
    def worker_count(self) -> int:
        from loky import cpu_count  # unlike the standard library's, it knows a container's limits

        return self.workers or int(cpu_count())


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

    @property
    def models(self) -> list[str]:
        """Every annotator, the paraphraser and the auditor, each once."""
        return list(dict.fromkeys(filter(None, [*self.annotators, self.paraphraser, self.audited_by])))

    @property
    def has_model_annotator(self) -> bool:
        return not set(self.annotators) <= {"rules", "labels"}

    @property
    def uses_batches(self) -> bool:
        return any(self.llm.for_model(name).batch for name in self.models if is_llm(name))

    @field_validator("annotators")
    @classmethod
    def _known_annotators(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(check_detector_name, names)))

    @field_validator("paraphraser")
    @classmethod
    def _known_paraphraser(cls, name: str | None) -> str | None:
        if name is not None and not is_llm(name):
            raise ValueError(f"'{name}' is no LLM; use {LLM_NAMES}")
        return name and check_detector_name(name)

    @field_validator("auditor")
    @classmethod
    def _known_auditor(cls, name: str | None) -> str | None:
        if name == "labels":
            raise ValueError("'labels' cannot audit")
        return None if name is None else check_detector_name(name)


def check_detector_name(name: str) -> str:
    """The name, with a model's folder made absolute: a run is opened from other directories too."""
    kind, _, model = name.partition(":")
    if kind in ("hf", "transformers") and model.strip():
        return f"{kind}:{Path(model).resolve()}" if Path(model).is_dir() else name
    if name in ("rules", "local", "labels") or is_llm(name):
        return name
    raise ValueError(f"'{name}' is unknown; use rules, local, labels, hf:MODEL, {LLM_NAMES}")


def load_config(path: Path | None = None, llm: str | None = None, overrides: dict[str, Any] | None = None) -> Config:
    """The settings of a TOML file, then `llm` in every role, then `overrides`, nested like the file."""
    if llm is not None and not is_llm(llm):
        raise UsageError(f"--llm: '{llm}' is no LLM; use {LLM_NAMES}.")
    settings = read_toml(path) if path else {}
    if llm:
        annotators = settings.get("annotators", ["local"])
        annotators = [*annotators, llm] if isinstance(annotators, list) else annotators
        settings |= {"annotators": annotators, "paraphraser": llm, "auditor": llm}
    for name, value in (overrides or {}).items():
        table = settings.get(name)
        settings[name] = table | value if isinstance(value, dict) and isinstance(table, dict) else value
    return validated(Config, settings)
