"""`pii-trace convert`."""

import typer

from pii_trace.cli import options


def convert(
    context: typer.Context,
    inputs: options.Inputs,
    out: options.RecordsOut,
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
    """Write any supported export as records, and say what it holds."""
    from pii_trace import console
    from pii_trace.config import load_config
    from pii_trace.readers import convert as api

    settings = load_config(config, overrides={"input": options.input_settings(context.params)})
    tally = api.convert(inputs, out, settings.input)
    console.out.print("\n".join([tally.headline(), *tally.notes(), f"Wrote {out}"]), soft_wrap=True)
