"""`pii-trace queue`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from pii_trace.outcomes import Reason
from pii_trace.records import LABELS, Label
from pii_trace.review.choices import Action, Tab

queue = typer.Typer(help="List, show and decide on records without a browser.", no_args_is_help=True)

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="The folder that `build` made.")]
Who = Annotated[
    str | None, typer.Option(metavar="NAME", help="The name saved with decisions; by default your login name.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@queue.command("list")
def list_records(
    run: RunFolder,
    status: Annotated[Tab, typer.Option(metavar="STATUS", help=f"One of {', '.join(get_args(Tab))}.")] = "held",
    reason: Annotated[Reason | None, typer.Option(metavar="REASON", help="Only those held for this reason.")] = None,
    label: Annotated[Label | None, typer.Option(metavar="LABEL", help="Only those with this label.")] = None,
    language: Annotated[str | None, typer.Option(help="Only those in this language, such as de.")] = None,
    search: Annotated[str, typer.Option(help="Only those with this text in the result, or this start of an id.")] = "",
    limit: Annotated[int | None, typer.Option(min=0, help="List at most this many.")] = None,
    as_json: AsJson = False,
) -> None:
    """List records by id and reason. No conversation is quoted."""
    from pii_trace.review import listing, terminal
    from pii_trace.review.queue import open_queue

    wanted = listing.Filter(status, reason, label, language, search)
    terminal.print_listing(open_queue(run).list(wanted, limit=limit), as_json)


@queue.command()
def show(
    run: RunFolder,
    id: Annotated[str, typer.Argument(metavar="ID", help="A record's id, or its start.")],
    as_json: AsJson = False,
) -> None:
    """Show a record's source, result and findings. This prints personal data."""
    from pii_trace.review import terminal
    from pii_trace.review.queue import open_queue

    terminal.print_record(open_queue(run).show(id), as_json)


@queue.command()
def decide(
    run: RunFolder,
    action: Annotated[Action, typer.Argument(metavar="ACTION", help="What to decide.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The records' ids, or their starts.")],
    text: Annotated[str | None, typer.Option(help="The text to mark or to call harmless.")] = None,
    label: Annotated[Label | None, typer.Option(metavar="LABEL", help=f"One of {', '.join(LABELS)}.")] = None,
    if_version: Annotated[str | None, typer.Option(help="Refuse unless `show` still gives this version.")] = None,
    who: Who = None,
    as_json: AsJson = False,
) -> None:
    """Decide on records, and update the release."""
    from pii_trace.review import terminal
    from pii_trace.review.queue import open_queue

    terminal.print_decided(open_queue(run, who).decide_and_apply(ids, action, text, label, if_version), as_json)


@queue.command()
def apply(run: RunFolder) -> None:
    """Update the release from the saved decisions. Needed only if an update failed or was killed."""
    from pii_trace.refresh import refresh
    from pii_trace.store import open_run

    refresh(open_run(run))
