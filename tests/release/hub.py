"""A stand-in for the Hugging Face Hub on a loopback port. It speaks to the real client, and keeps one repository."""

import base64
import hashlib
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "hf_invented"
REPOSITORY = "acme/chats"


@dataclass
class Hub:
    url: str = ""
    private: bool | None = None  # None until the repository exists
    files: dict = field(default_factory=dict)
    blobs: dict = field(default_factory=dict)
    commits: int = 0
    requests: list = field(default_factory=list)
    faults: dict = field(default_factory=dict)  # a status, or "hang up", for paths that contain the key

    @property
    def sha(self):
        return f"{self.commits:040}"

    def answer(self, path, body):
        if path == "/api/repos/create":
            created, url = self.private is None, f"{self.url}/datasets/{REPOSITORY}"
            if created:
                self.private = json.loads(body)["visibility"] == "private"
            return 200 if created else 409, {"url": url}
        if path == f"/api/datasets/{REPOSITORY}":
            siblings = [{"rfilename": name} for name in self.files]
            return 200, {"id": REPOSITORY, "private": self.private, "sha": self.sha, "siblings": siblings}
        if path == "/api/validate-yaml":
            return 200, {"errors": [], "warnings": []}
        if path.endswith("/preupload/main"):
            modes = {
                each["path"]: "lfs" if ".parquet" in each["path"] else "regular" for each in json.loads(body)["files"]
            }
            return 200, {
                "files": [{"path": name, "uploadMode": mode, "shouldIgnore": False} for name, mode in modes.items()]
            }
        if path.endswith("/objects/batch"):
            objects = json.loads(body)["objects"]
            return 200, {"objects": [each | {"actions": {"upload": {"href": f"{self.url}/blob"}}} for each in objects]}
        if path == "/blob":
            self.blobs[hashlib.sha256(body).hexdigest()] = body
            return 200, {}
        if path.endswith("/commit/main"):
            return self.commit([json.loads(line) for line in body.splitlines()])
        return 404, {}

    def commit(self, lines):
        if lines[0]["value"]["parentCommit"] != self.sha:
            return 412, {}
        for line in lines[1:]:
            value = line["value"]
            if line["key"] == "deletedFile":
                del self.files[value["path"]]
            else:
                is_lfs = line["key"] == "lfsFile"
                self.files[value["path"]] = self.blobs[value["oid"]] if is_lfs else base64.b64decode(value["content"])
        self.commits += 1
        return 200, {"commitUrl": f"{self.url}/datasets/{REPOSITORY}/commit/{self.sha}", "commitOid": self.sha}


@contextmanager
def running_hub():
    hub = Hub()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, body = self.path.split("?")[0], self.rfile.read(int(self.headers.get("Content-Length", 0)))
            hub.requests.append(path)
            fault = next((fault for part, fault in hub.faults.items() if part in path), None)
            if fault == "hang up":
                return
            if path != "/blob" and self.headers.get("Authorization") != f"Bearer {TOKEN}":
                fault = 401
            status, answer = (fault, {"errors": [{"message": "Invented fault."}]}) if fault else hub.answer(path, body)
            content = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_PUT = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hub.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield hub
        finally:
            server.shutdown()
