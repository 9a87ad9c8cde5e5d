from pii_trace.settings import Settings


class ReadOptions(Settings):
    pass
