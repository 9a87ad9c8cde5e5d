from hypothesis import settings

import pii_trace  # noqa: F401  (switches telemetry off before a test imports any dependency)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
