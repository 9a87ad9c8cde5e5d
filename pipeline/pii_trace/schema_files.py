"""Write the JSON Schemas of the public formats: `python -m pii_trace.schema_files FOLDER`."""

import json
import sys
from pathlib import Path

from pii_trace.config import Config
from pii_trace.files import adapter
from pii_trace.records import Conversation, Released
from pii_trace.summary import Summary

FORMATS: dict[str, type] = {"record": Conversation, "released": Released, "config": Config, "summary": Summary}


def schema_files() -> dict[str, str]:
    return {
        f"{name}.schema.json": json.dumps(adapter(kind).json_schema(), indent=2, ensure_ascii=False) + "\n"
        for name, kind in FORMATS.items()
    }


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path(sys.argv[1], file_name).write_text(text, "utf-8")
