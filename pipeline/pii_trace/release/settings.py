from pii_trace.settings import Settings


class ReleaseSettings(Settings):
    pass
