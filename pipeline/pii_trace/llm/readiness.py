"""Before a run: who will receive its text, and whether they answer."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from pii_trace.errors import UsageError
from pii_trace.llm.endpoints import endpoint_of
from pii_trace.llm.model import open_llm
from pii_trace.llm.settings import LLMSettings, is_llm


def hosts(names: Iterable[str], settings: LLMSettings) -> dict[str, str]:
    """The host that each model's text goes to. It makes no call, and leaves out whatever runs in this process."""
    endpoints = {name: endpoint_of(name, settings.for_model(name)) for name in names if is_llm(name)}
    idle_servers = [name for name, own in settings.models.items() if own.base_url and name not in endpoints]
    for name, endpoint in endpoints.items():
        # A slip in a table's name must not send to the vendor what was meant for a server of one's own.
        meant = get_close_matches(name, idle_servers, n=1, cutoff=0.9)
        if meant and endpoint and endpoint.hosted and name not in settings.models:
            raise UsageError(
                f'{name} would go to {endpoint.host}, while the base_url under [llm.models."{meant[0]}"] is unused. '
                "Correct that name, or remove the table."
            )
    return {name: endpoint.host for name, endpoint in endpoints.items() if endpoint}


def preflight(names: Iterable[str], settings: LLMSettings, folder: Path | None = None) -> None:
    """Check each model's key, name and settings with one cheap call that holds no source text."""
    # Every model is opened before any is called, so that a wrong setting is reported first.
    for llm in [open_llm(name, settings, folder) for name in dict.fromkeys(names) if is_llm(name)]:
        llm.check()
