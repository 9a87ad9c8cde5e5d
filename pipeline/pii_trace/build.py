"""`pii-trace build`, as a function."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from itertools import islice
from pathlib import Path

from pii_trace import llm, readers
from pii_trace.config import Config
from pii_trace.console import err
from pii_trace.folder import claim
from pii_trace.records import Conversation, Turn
from pii_trace.runners import task_runner, with_cluster_size
from pii_trace.server import load_flow, prefect_server
from pii_trace.summary import Summary, Usage

DEFAULTS = Config()


def build(inputs: readers.Paths, out: Path | str, config: Config = DEFAULTS) -> Summary:
    """Turn the conversations in `inputs` into a dataset in `out/release`.

    Called again on the same folder, it finishes an interrupted run, retries failed records and adds new inputs.
    """
    paths = _checked(inputs, config)
    config = config.model_copy(update={"run": with_cluster_size(config.run)})
    hosts = llm.hosts(config.models, config.llm)
    with ExitStack() as stack:
        run = stack.enter_context(claim(Path(out), paths, config))
        for name, host in hosts.items():
            err.print(f"{name} at {host} will receive {_what_is_sent(name, config)}.")
        llm.preflight(config.models, config.llm, run.private / "llm")
        stack.enter_context(prefect_server(run.private / "prefect", config.run.prefect_api_url, _warm_up))
        runner = stack.enter_context(task_runner(run))
        load_flow("build_flow.py:build_dataset").with_options(task_runner=runner)(str(run.root))
        return run.summary()


def estimate(inputs: readers.Paths, config: Config) -> tuple[int, dict[str, Usage]]:
    """The number of conversations, and what each LLM would use. Nothing is sent or written."""
    paths = _checked(inputs, config)
    count = 0

    def counted() -> Iterator[Conversation]:
        nonlocal count
        for conversation in islice(readers.read(paths, config.input), config.limit):
            count += 1
            yield conversation

    conversations = counted()
    usage = llm.estimate(conversations, config)
    deque(conversations, maxlen=0)  # with no LLM, nothing has read them yet
    return count, usage


def _checked(inputs: readers.Paths, config: Config) -> list[Path]:
    paths = readers.as_paths(inputs)
    readers.check(paths, config.input)
    return paths


def _warm_up() -> None:
    """Load what every build needs. It costs nothing while Prefect's server starts."""
    from pii_trace.annotate import rules
    from pii_trace.gates.presidio import recognizers
    from pii_trace.language import text_language

    import_module("pii_trace.refresh")
    recognizers()
    greeting = "Hello, my name is Ann Berg."
    rules.find([Turn("user", greeting)], text_language(greeting))


def _what_is_sent(name: str, config: Config) -> str:
    return "source text" if name in config.annotators else "source text without the marked values"
