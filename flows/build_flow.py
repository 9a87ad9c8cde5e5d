"""The build: the order of its stages. Prefect is handed folder names and shard numbers, never text."""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import as_completed

from pii_trace import llm, stages, workers
from pii_trace.audit import choose_sample
from pii_trace.build import build
from pii_trace.config import load_config
from pii_trace.display import Display
from pii_trace.errors import PiiTraceError
from pii_trace.files import read_lines
from pii_trace.intake import read_inputs
from pii_trace.outcomes import Draft
from pii_trace.refresh import settle, write_results
from pii_trace.review.decisions import load_decisions
from pii_trace.store import Run, ShardFile

run_stage = task(cache_policy=NO_CACHE, persist_result=False)(workers.call)


@flow(name="pii-trace build", persist_result=False)
def build_dataset(folder: str) -> None:
    """Finish the run in `folder`, which `pii_trace.build.build` has set up."""
    run = Run(Path(folder))
    config, display = run.config, Display(run.private / "llm")

    def once(stage: Callable[..., Any], *arguments: Any) -> None:
        run_stage.with_options(name=stage.__name__)(stage, run.root, *arguments)

    def on_shards(
        name: str, stage: Callable[..., Any], models: tuple[str, ...] = (), extra: Mapping[int, Any] | None = None
    ) -> list[Any]:
        """One task for each shard. Models stay in this process; plain Python goes to the worker processes."""
        shards = run.shards()
        pooled = len(shards) > 1 and set(models) <= {"rules", "labels"}
        named = run_stage.with_options(name=stage.__name__)
        futures: list[Any] = [
            named.submit(stage, run.root, shard, *([extra[shard]] if extra else []), pooled=pooled) for shard in shards
        ]
        results = []
        with display.stage(name, len(shards)) as advance:
            try:
                for future in as_completed(futures):
                    results.append(future.result())
                    advance()
            except BaseException as error:
                for future in futures:
                    future.wrapped_future.cancel()  # those that have not started
                if isinstance(error, KeyboardInterrupt):
                    llm.stop()  # or the task runner would wait for every reply
                raise
        return results

    with display.live:
        with display.stage("read"):
            once(read_inputs)
        last_to_wait = not config.paraphraser and any(map(llm.is_llm, config.annotators))
        annotate = _then_finish(stages.annotate_shard) if last_to_wait else stages.annotate_shard
        _require_some(on_shards("annotate", annotate, config.annotators), run, "annotated")
        if config.paraphraser:
            paraphrase = _then_finish(stages.paraphrase_shard)
            _require_some(on_shards("paraphrase", paraphrase, (config.paraphraser,)), run, "paraphrased")

        decisions_version = load_decisions(run).version
        settle(on_shards, once)

        sample = choose_sample(_auditable(run), config.audit)
        samples = {shard: frozenset(sample.intersection(run.tally(shard).auditable)) for shard in run.shards()}
        on_shards("audit", stages.audit_shard, (config.audited_by,), samples)
        settle(on_shards, once)

        with display.stage("release"):
            once(write_results, decisions_version, display.timings)


@flow(name="pii-trace scheduled build", persist_result=False)
def scheduled_build(inputs: list[str], out: str, config_file: str | None = None) -> None:
    """The entry point for a Prefect deployment. Each run adds the conversations that are new in `inputs`."""
    build([Path(name) for name in inputs], Path(out), load_config(Path(config_file) if config_file else None))


def _then_finish(stage: Callable[[Run, int], int]) -> Callable[[Run, int], int]:
    """While later shards wait for an LLM, the cores can build this one's records. A task of its own would queue."""

    @wraps(stage)
    def both(run: Run, shard: int) -> int:
        if came_through := stage(run, shard):
            workers.call(stages.finish_shard, run.root, shard, pooled=len(run.shards()) > 1)
        return came_through

    return both


def _auditable(run: Run) -> Iterator[tuple[str, str]]:
    for shard in run.shards():
        yield from run.tally(shard).auditable.items()


def _require_some(successes: list[int], run: Run, file: ShardFile) -> None:
    if not any(successes):
        cause = next(read_lines(run.path(0, file), Draft)).failures[0].detail
        raise PiiTraceError(f"No conversation could be {file} ({cause}). Fix that, and run the same command again.")
