"""Self-contained pages: one file each, with no script and no outside asset."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@cache
def environment() -> Environment:
    """Templates are named by their path in the package, such as `html/base.html`. Only Markdown is not escaped."""
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).parents[1]),
        autoescape=select_autoescape(disabled_extensions=("md",), default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(number=number, percent=percent, ratio=ratio, counted=counted)
    return jinja


def render(template: str, /, **context: object) -> str:
    return environment().get_template(template).render(context)
