"""Options that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from pii_trace.readers.options import ReadOptions


def _input_option(flag: str, field: str, metavar: str | None = None) -> Any:
    description = (ReadOptions.model_fields[field].description or "").replace("`", "'")
    return typer.Option(flag, help=description, metavar=metavar, rich_help_panel="Reading the input")


Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT", help="Exports as downloaded: files, folders, zip or gzip.")
]
RecordsOut = Annotated[Path, typer.Option(metavar="FILE", help="The records, as JSON Lines. It holds source text.")]
ConfigFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings, in TOML.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="A compatible LLM server, such as Ollama.")]
LabelMap = Annotated[
    list[str] | None,
    typer.Option(metavar="THEIRS=OURS,...", help="For hf: models, such as PER=private_person; or a JSON file."),
]
DETECTORS = "local, rules, hf:MODEL, openai:MODEL, anthropic:MODEL, transformers:MODEL, presidio or privacy-filter"

AllRoles = Annotated[bool, _input_option("--all-roles", "all_roles")]
ConversationColumn = Annotated[str | None, _input_option("--conversation-column", "conversation_column", "NAME")]
RoleColumn = Annotated[str | None, _input_option("--role-column", "role_column", "NAME")]
TextColumn = Annotated[str | None, _input_option("--text-column", "text_column", "NAME")]
OrderColumn = Annotated[str | None, _input_option("--order-column", "order_column", "NAME")]
DateOrder = Annotated[Literal["day-first", "month-first"] | None, _input_option("--date-order", "date_order")]
UserRoles = Annotated[list[str] | None, _input_option("--user-role", "user_roles", "NAME")]
AssistantRoles = Annotated[list[str] | None, _input_option("--assistant-role", "assistant_roles", "NAME")]
SideCalls = Annotated[list[str] | None, _input_option("--side-call", "side_calls", "WORD")]
GeminiPrefix = Annotated[str | None, _input_option("--gemini-prefix", "gemini_prefix", "TEXT")]


def input_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The `[input]` settings that were given among a command's parameters, which are named after them."""
    return {name: parameters[name] for name in ReadOptions.model_fields if parameters.get(name)}
