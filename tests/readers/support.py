import io
import json
import zipfile
from pathlib import Path

from pii_trace.readers import ReadOptions, Tally, read

SAMPLES = Path(__file__).parent / "samples"


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def openai(*texts, **fields):
    """Alternating user and assistant messages."""
    return {"messages": [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(texts)], **fields}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Reading:
    """What these paths yield. `said` has a list of "role: text" for each conversation."""

    def __init__(self, *paths, **options):
        self.tally = Tally()
        self.conversations = list(read(paths, ReadOptions(**options), self.tally))
        self.said = [[f"{turn.role}: {turn.text}" for turn in each.turns] for each in self.conversations]
