"""A private Prefect server for the length of one run."""

import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pii_trace.errors import DISK_FULL, PiiTraceError
from pii_trace.resources import bundled

# Prefect is given folder names and counts. It may store no result, and the command reports failures itself.
CLIENT_SETTINGS = {
    "PREFECT_TASKS_DISABLE_CACHING": "true",
    "PREFECT_RESULTS_PERSIST_BY_DEFAULT": "false",
    "PREFECT_TASKS_DEFAULT_PERSIST_RESULT": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "false",
    "PREFECT_LOGGING_TO_API_ENABLED": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}
SERVER_SETTINGS = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_API_DATABASE_MIGRATE_ON_START": "false",
}
START_SECONDS = 180
LEAST_FREE_BYTES = 10_000_000


def load_flow(entrypoint: str) -> Any:
    """Load `FILE.py:NAME` from the bundled flows."""
    import cloudpickle
    from prefect.flows import load_flow_from_entrypoint

    flow: Any = load_flow_from_entrypoint(f"{bundled('flows')}{os.sep}{entrypoint}", use_placeholder_flow=False)
    # Each task takes its flow along to a cluster, where the flow's file cannot be imported by name.
    cloudpickle.register_pickle_by_value(sys.modules[flow.fn.__module__])
    return flow


@contextmanager
def prefect_server(
    home: Path, api_url: str | None = None, meanwhile: Callable[[], None] | None = None
) -> Iterator[None]:
    """Point Prefect at `api_url`, or at a new loopback server whose state lives in `home`.

    `meanwhile` is called while the server starts. Within a flow run, such as a deployment's, its server is kept.
    """
    context = sys.modules.get("prefect.context")
    if context and context.FlowRunContext.get():
        yield
        return
    with ExitStack() as stack:
        settings = dict(CLIENT_SETTINGS)
        if api_url:
            settings["PREFECT_API_URL"] = api_url
        else:
            settings |= stack.enter_context(_serving(home.resolve()))
        # Workers inherit the environment. A proxy must not see the loopback traffic.
        no_proxy = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
        stack.enter_context(patch.dict(os.environ, settings, no_proxy=no_proxy))
        if meanwhile:
            meanwhile()

        from prefect.client.orchestration import get_client
        from prefect.context import SettingsContext, get_settings_context
        from prefect.events.worker import EventsWorker
        from prefect.settings import Settings

        stack.enter_context(SettingsContext(profile=get_settings_context().profile, settings=Settings()))
        with get_client(sync_client=True, httpx_settings={"timeout": START_SECONDS}) as client:
            if client.api_healthcheck():
                raise PiiTraceError(
                    f"The Prefect server at {api_url} does not answer. Its URL usually ends in /api."
                    if api_url
                    else f"The run's Prefect server did not start: see {home / 'server.log'}."
                )
        # In a thread of its own, because under a running event loop this call would only return a coroutine.
        stack.callback(lambda: ThreadPoolExecutor(1).submit(EventsWorker.drain_all, timeout=2).result())
        yield


@contextmanager
def _serving(home: Path) -> Iterator[dict[str, str]]:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for stale in home.glob("prefect.db*"):  # resuming needs none of it
        stale.unlink()
    credentials = f"run:{secrets.token_hex(16)}"
    # None of the user's own Prefect settings apply: they could name another database.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    environment |= SERVER_SETTINGS | {"PREFECT_HOME": str(home), "PREFECT_SERVER_API_AUTH_STRING": credentials}
    with (
        (home / "server.log").open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-m", "pii_trace.server_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=environment,
            cwd=home,
            start_new_session=True,  # Ctrl-C must not reach it while the flow still reports to it
        ) as process,
    ):
        try:
            assert process.stdout
            port = process.stdout.readline().decode().strip()
            if not port:
                raise PiiTraceError(f"The run's Prefect server did not start: see {log.name}.")
            yield {
                "PREFECT_HOME": str(home),
                "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
                "PREFECT_API_AUTH_STRING": credentials,
            }
        except Exception:
            # The server's database is often the first to find the disk full, and Prefect then says only "500".
            if shutil.disk_usage(home).free < LEAST_FREE_BYTES:
                raise PiiTraceError(DISK_FULL) from None
            raise
        finally:
            process.kill()
