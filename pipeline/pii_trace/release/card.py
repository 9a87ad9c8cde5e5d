"""The dataset card, generated from the manifest."""

import re

import yaml
from babel.core import Locale, get_global, parse_locale

from pii_trace.html import render
from pii_trace.release.manifest import Manifest
from pii_trace.release.settings import ReleaseSettings
from pii_trace.release.statistics import bucket

UNDETERMINED = "und"
LANGUAGE_NAMES = Locale("en").languages
SIZE_CATEGORIES = {
    0: "n<1K",
    10**3: "1K<n<10K",
    10**4: "10K<n<100K",
    10**5: "100K<n<1M",
    10**6: "1M<n<10M",
    10**7: "10M<n<100M",
}


def render_card(manifest: Manifest, settings: ReleaseSettings) -> str:
    return render(
        "release/card.md",
        metadata=yaml.safe_dump(_metadata(manifest, settings), sort_keys=False, allow_unicode=True),
        title=re.sub(r"([\\`*_\[\]<>&#|])", r"\\\1", settings.title),
        description=settings.description.strip(),
        manifest=manifest,
        stats=manifest.statistics,
        pii_trace_layout=settings.pii_trace_layout,
        language_name=language_name,
        script_count=len({script_of(code) for code in manifest.statistics.languages} - {None}),
    )


def language_name(code: str) -> str:
    return "Undetermined" if code == UNDETERMINED else str(LANGUAGE_NAMES.get(code, code))


def script_of(code: str) -> str | None:
    """The script that a language is usually written in."""
    likely = get_global("likely_subtags").get(code) if code != UNDETERMINED else None
    return parse_locale(likely)[2] if likely else None


def _metadata(manifest: Manifest, settings: ReleaseSettings) -> dict[str, object]:
    statistics = manifest.statistics
    folders = {"default": "data", "pii-trace": "pii-trace"} if settings.pii_trace_layout else {"default": "data"}
    # The Hub refuses a card that names a code which it does not know.
    languages = (code for code in statistics.languages if code != UNDETERMINED and code in LANGUAGE_NAMES)
    metadata = {
        "pretty_name": settings.title,
        "license": manifest.license,
        "language": sorted(languages),
        "task_categories": ["token-classification"],
        "annotations_creators": None if manifest.models.annotators == ["labels"] else ["machine-generated"],
        "size_categories": [bucket(SIZE_CATEGORIES, statistics.conversations)],
        "tags": ["pii", "privacy", "synthetic", "conversations", "pii-trace"],
        "configs": [
            {
                "config_name": name,
                "data_files": [{"split": split, "path": f"{folder}/{split}-*"} for split in manifest.splitting.sizes],
            }
            for name, folder in folders.items()
            if statistics.conversations
        ],
    }
    return {key: value for key, value in metadata.items() if value}
