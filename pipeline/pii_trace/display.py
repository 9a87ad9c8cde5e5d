"""What a running build shows: a bar for each stage, and the LLMs' tokens and cost so far."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Group
from rich.live import Live
from rich.progress import TaskID
from rich.text import Text

from pii_trace import llm
from pii_trace.console import err, progress_bars
from pii_trace.summary import Usage

LOG_SECONDS = 30


class Display:
    def __init__(self, llm_folder: Path) -> None:
        self.timings: dict[str, float] = {}
        self._bars = progress_bars()
        self._ids: dict[str, TaskID] = {}
        self._llm_folder = llm_folder
        self.live = Live(console=err, get_renderable=self._render, refresh_per_second=2, transient=not err.is_terminal)

    @contextmanager
    def stage(self, name: str, steps: int | None = None) -> Iterator[Callable[[], None]]:
        """Time a stage. Yields the function to call after each of its steps."""
        if name not in self._ids:
            self._ids[name] = self._bars.add_task(name.capitalize(), total=steps)
        bar = self._ids[name]
        self._bars.reset(bar, total=steps)
        started = logged = time.monotonic()

        def advance() -> None:
            nonlocal logged
            self._bars.advance(bar)
            if not err.is_terminal and time.monotonic() - logged > LOG_SECONDS:  # a log cannot show a moving bar
                logged = time.monotonic()
                err.print(self._bars.make_tasks_table([self._bars.tasks[bar]]), *self._usage())

        yield advance
        self._bars.update(bar, total=steps or 1, completed=steps or 1)
        self.timings[name] = round(self.timings.get(name, 0) + time.monotonic() - started, 2)

    def _render(self) -> Group:
        return Group(self._bars.get_renderable(), *self._usage()) if err.is_terminal else Group()

    def _usage(self) -> list[Text]:
        return [Text(f"{name}: {describe_usage(usage)}") for name, usage in llm.usage(self._llm_folder).items()]


def describe_usage(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost is None else "under $0.01" if 0 < usage.cost < 0.01 else f"${usage.cost:,.2f}"
    return f"{usage.calls:,} calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
