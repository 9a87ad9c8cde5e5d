import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants
from huggingface_hub.hf_api import api

from pii_trace.detector.download import REVISIONS, fetch
from pii_trace.errors import PiiTraceError, UsageError

COMMIT = "a" * 40
WANTED = ["config.json", "model.safetensors", "tokenizer.json"]
FILES = [*WANTED, "pytorch_model.bin", "modeling.py", "onnx/config.json"]


class Hub(BaseHTTPRequestHandler):
    """One model, `acme/tagger`, whose files hold their own names."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(path)
        if "/resolve/" in path:
            body = path.partition(f"{COMMIT}/")[2]
        elif "/tree/" in path:
            body = json.dumps([{"type": "file", "path": name, "size": len(name), "oid": etag(name)} for name in FILES])
        else:
            siblings = [{"rfilename": name, "size": 10**8} for name in FILES]
            body = json.dumps({"id": "acme/tagger", "sha": COMMIT, "siblings": siblings})
        self.send_response(self.server.status if "acme/tagger" in path else 404)
        for header in {"Content-Length": len(body), "X-Repo-Commit": COMMIT, "ETag": etag(body)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def etag(text):
    return hashlib.sha1(text.encode()).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status = [], 200
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(api, "endpoint", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_size_is_told_and_only_what_is_needed_is_fetched_once(hub, capsys):
    folder = fetch("acme/tagger")
    assert "Downloading acme/tagger (0.3 GB)" in capsys.readouterr().err
    assert sorted(file.name for file in folder.iterdir()) == WANTED
    hub.requests.clear()
    assert (fetch("acme/tagger"), hub.requests) == (folder, [])


def test_a_pinned_model_is_fetched_at_its_revision_and_found_there_again(hub, monkeypatch):
    monkeypatch.setitem(REVISIONS, "acme/tagger", COMMIT)
    folder = fetch("acme/tagger")
    assert hub.requests and all(COMMIT in path for path in hub.requests)
    hub.requests.clear()
    assert (fetch("acme/tagger"), hub.requests) == (folder, [])


def test_a_timeout_of_years_does_not_stop_a_download(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    assert sorted(file.name for file in fetch("acme/tagger").iterdir()) == WANTED


def test_an_interrupted_download_is_finished(hub):
    (fetch("acme/tagger") / "model.safetensors").unlink()
    assert (fetch("acme/tagger") / "model.safetensors").read_text() == "model.safetensors"


@pytest.mark.parametrize("name", ["acme/unknown", "./no/such/folder", ""])
def test_a_wrong_name_is_a_usage_error(hub, name):
    with pytest.raises(UsageError, match=r"neither a folder nor a model|not a model's folder"):
        fetch(name)


def test_a_failed_download_names_the_way_out(hub):
    hub.status = 400
    with pytest.raises(PiiTraceError, match=r"could not be downloaded.*`rules`"):
        fetch("acme/tagger")
