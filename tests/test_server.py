import pytest

from pii_trace import server
from pii_trace.errors import PiiTraceError


@pytest.mark.parametrize(("needed", "error", "message"), [(0, OSError, "500"), (2**80, PiiTraceError, "disk is full")])
def test_a_failure_is_put_down_to_the_disk_only_if_that_is_full(tmp_path, monkeypatch, needed, error, message):
    monkeypatch.setattr(server, "LEAST_FREE_BYTES", needed)
    with pytest.raises(error, match=message), server._serving(tmp_path):
        raise OSError("500")
