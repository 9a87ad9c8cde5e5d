import json

import pytest

from tests.readers.support import Reading


@pytest.fixture
def reading(tmp_path):
    """Save bytes, text or anything that JSON can hold, and read it."""

    def save_and_read(content, name="export", **options):
        content = content if isinstance(content, bytes | str) else json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Reading(tmp_path / name, **options)

    return save_and_read
