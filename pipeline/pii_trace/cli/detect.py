"""`pii-trace detect`."""

from typing import Annotated

import typer

from pii_trace.cli import options
from pii_trace.errors import PiiTraceError


def detect(
    context: typer.Context,
    inputs: options.Inputs,
    out: options.RecordsOut,
    detector: Annotated[str, typer.Option(metavar="NAME", help=f"{options.DETECTORS}.")] = "local",
    label_map: options.LabelMap = None,
    base_url: options.BaseUrl = None,
    config: options.ConfigFile = None,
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
    """Write conversations as records, with the spans that a detector finds."""
    from pii_trace import console
    from pii_trace.config import load_config
    from pii_trace.readers.tally import listed
    from pii_trace.scoring import detect as api
    from pii_trace.scoring.settings import detector_settings

    loaded = load_config(config, overrides={"input": options.input_settings(context.params)})
    settings = detector_settings([detector], config, base_url, label_map or ())
    with console.err.status("Loading") as status:
        result = api.detect(
            inputs, out, detector, loaded.input, settings, lambda done: status.update(f"{done:,} conversations")
        )
    wrote = f"Wrote {out} ({result.speed.characters:,} characters in {result.speed.seconds:.1f} s)"
    console.out.print("\n".join([*result.lines(detector), wrote]), soft_wrap=True)
    if result.failures:
        raise PiiTraceError(
            f"{detector} failed on {result.failures.total():,} of the conversations ({listed(result.failures)}). "
            'Their lines have "failure" in place of turns and spans.'
        )
