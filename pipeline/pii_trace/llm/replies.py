"""Schemas that every provider accepts, and the reading of replies against them."""

from dataclasses import dataclass
from typing import Annotated, Any, cast

from pydantic import BeforeValidator, ValidationError

from pii_trace.files import adapter
from pii_trace.llm.calls import Unusable
from pii_trace.records import LABELS, Label

TEXT = {"type": "string"}


def record_of(**fields: dict[str, Any]) -> dict[str, Any]:
    """Every field required, no others, and no bounds: the subset of JSON Schema that both vendors enforce."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def list_of(**fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": record_of(**fields)}


QUOTES = list_of(text=TEXT, label={"type": "string", "enum": list(LABELS)})


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    label: Annotated[Label, BeforeValidator(lambda label: str(label).lower())]  # Anthropic may change an enum's case


def read_json[T](reply: str, kind: type[T]) -> T:
    """Validate a reply. Servers that do not enforce the schema may put reasoning or a code fence around it."""
    body = reply.partition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    body = body.strip().removeprefix("```json").strip("`")
    try:
        answer: T = adapter(cast(type, kind)).validate_json(body)
    except ValidationError:
        raise Unusable("invalid JSON", "Your last reply was not JSON of the required shape.") from None
    return answer
