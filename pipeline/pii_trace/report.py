"""report.html: what a run did, as charts. Like the summary, it holds counts and no text of a conversation."""

from pii_trace.files import write_bytes
from pii_trace.html import render
from pii_trace.outcomes import EXPLANATIONS
from pii_trace.release.card import language_name
from pii_trace.release.manifest import public_name, read_manifest
from pii_trace.store import Run
from pii_trace.summary import Summary

LANGUAGES_SHOWN = 9


def write_report(run: Run, summary: Summary) -> None:
    """Call this after `write_release`, whose manifest has the statistics."""
    manifest = read_manifest(run.release)
    languages = [(language_name(code), count, "series-0") for code, count in manifest.statistics.languages.items()]
    if len(rest := languages[LANGUAGES_SHOWN - 1 :]) > 1:
        languages[LANGUAGES_SHOWN - 1 :] = [(f"{len(rest)} others", sum(count for _, count, _ in rest), "quiet")]
    page = render(
        "html/report.html",
        summary=summary,
        manifest=manifest,
        stats=manifest.statistics,
        languages=languages,
        explanations=EXPLANATIONS,
        public_name=public_name,
    )
    write_bytes(run.root / "report.html", page.encode())
