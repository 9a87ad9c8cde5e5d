"""`pii-trace build`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pii_trace.cli import options
from pii_trace.cli.interrupt import stopping_promptly
from pii_trace.errors import UsageError

if TYPE_CHECKING:
    from pii_trace.summary import Summary

LLMS = "Language models"


def build(
    context: typer.Context,
    inputs: options.Inputs,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder. The same command resumes it.")],
    config: options.ConfigFile = None,
    annotators: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Instead of the default set: rules, local, labels, hf:MODEL or an LLM."),
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Read at most this many conversations.")] = None,
    llm: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Annotate, paraphrase and audit with openai:MODEL, anthropic:MODEL or transformers:MODEL.",
            rich_help_panel=LLMS,
        ),
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A compatible server, such as Ollama.", rich_help_panel=LLMS)
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Use the vendors' half-price batch APIs.", rich_help_panel=LLMS)
    ] = False,
    max_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="Stop before spending more than this.", rich_help_panel=LLMS)
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost; send nothing.", rich_help_panel=LLMS)
    ] = False,
    all_roles: options.AllRoles = False,
    conversation_column: options.ConversationColumn = None,
    role_column: options.RoleColumn = None,
    text_column: options.TextColumn = None,
    order_column: options.OrderColumn = None,
    date_order: options.DateOrder = None,
    user_roles: options.UserRoles = None,
    assistant_roles: options.AssistantRoles = None,
    side_calls: options.SideCalls = None,
    gemini_prefix: options.GeminiPrefix = None,
) -> None:
    """Turn exported conversations into a dataset with synthetic values in place of identifiers."""
    from pii_trace import build as api
    from pii_trace.config import load_config
    from pii_trace.console import out as console
    from pii_trace.display import describe_usage
    from pii_trace.llm import is_llm
    from pii_trace.llm.cost import total

    overrides = _given(
        annotators=None if annotators is None else [name.strip() for name in annotators.split(",")],
        limit=limit,
        llm=_given(base_url=base_url, batch=batch or None, max_cost=max_cost),
        input=options.input_settings(context.params),
    )
    settings = load_config(config, llm, overrides)
    if (base_url or batch or max_cost is not None) and not any(map(is_llm, settings.models)):
        raise UsageError("--base-url, --batch and --max-cost need a language model: add --llm MODEL.")
    if not dry_run:
        with stopping_promptly():
            summary = api.build(inputs, out, settings)
        _show(summary, out)
        return
    count, usage = api.estimate(inputs, settings)
    console.print(
        f"{count:,} conversations. " + ("An estimate, without retries:" if usage else "No LLM would be called.")
    )
    for name, each in (usage | ({"In all": total(usage.values())} if len(usage) > 1 else {})).items():
        console.print(f"{name}: {describe_usage(each)}")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _show(summary: Summary, run: Path) -> None:
    from rich.table import Table

    from pii_trace.console import out
    from pii_trace.display import describe_usage

    def counts(by_name: dict[Any, int]) -> str:
        return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in by_name.items())

    dropped = {name: count for name, count in summary.reasons.items() if name in ("duplicate", "dropped_in_review")}
    held = {name: count for name, count in summary.reasons.items() if name not in dropped}
    low, high = summary.audit.flag_rate_interval
    table = Table(show_header=False)
    table.add_column(style="bold")
    table.add_column(justify="right")
    table.add_row("Read", f"{summary.read:,}")
    table.add_row("Released", f"{summary.released:,}", counts(summary.splits))
    table.add_row("Held", f"{summary.held:,}", counts(held))
    table.add_row("Dropped", f"{summary.dropped:,}", counts(dropped))
    if summary.skipped:
        table.add_row("Skipped", f"{summary.skipped:,}", counts(summary.skipped_reasons))
    flagged = f"{summary.audit.flagged:,} flagged ({low:.0%} to {high:.0%} of all, with 95% confidence)"
    table.add_row("Audited", f"{summary.audit.audited:,}", flagged if summary.audit.audited else "", end_section=True)
    for label, count in summary.labels.items():
        agreed = f"annotators agree on {summary.agreement[label]:.0%}" if label in summary.agreement else ""
        table.add_row(label, f"{count:,}", agreed)
    out.print(table)

    lines = list(summary.input_notes)
    lines += [f"{name}: {describe_usage(usage)}" for name, usage in summary.tokens.items()]
    if summary.wording_kept is not None:
        lines.append(f"Source wording that remains: {summary.wording_kept:.0%}.")
    folder = shlex.quote(str(run))
    lines += [
        *summary.notes,
        "",
        f"Dataset   {run / 'release'}",
        f"Report    {run / 'report.html'}",
        f"Private   {run / 'private'} (source text: never share it)",
        "",
        f"Next      pii-trace review {folder}",
        f"          pii-trace publish {folder} OWNER/NAME",
    ]
    out.print("\n".join(lines), soft_wrap=True)
