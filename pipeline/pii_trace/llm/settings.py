from pii_trace.settings import Settings


class LLMSettings(Settings):
    pass
