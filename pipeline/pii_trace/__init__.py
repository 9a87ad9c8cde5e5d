"""Turn exported conversations into a synthetic, span-labelled PII dataset."""

import os

__version__ = "0.1.0"

# Several dependencies call home, some at import. This runs before any of them, in workers too.
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS="",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_UPDATE_CHECK="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
)
