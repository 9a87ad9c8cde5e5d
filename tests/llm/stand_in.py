"""A loopback server that speaks OpenAI's and Anthropic's APIs, batches included.

    with StandIn(known={"Ann Berg": "private_person"}) as server:
        ...  # --llm openai:any or anthropic:any, with --base-url server.url
        server.asked("annotate")

It marks emails, +phones, "I'm First Last" and the `known` values. `script` decides what else happens to a call.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.llm import pretend

TASKS = {"sensitive": "annotate", "t1": "paraphrase", "combinations": "audit", "ok": "probe"}
STOPS = {
    "openai": {"end": "stop", "length": "length", "refusal": "stop"},
    "anthropic": {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"},
}


@dataclass
class Call:
    vendor: str
    body: dict
    headers: dict
    batch: bool = False
    at: float = field(default_factory=time.monotonic)
    answered_at: float | None = None

    @property
    def schema(self):
        if self.vendor == "openai":
            return self.body["response_format"]["json_schema"]["schema"]
        return self.body["output_config"]["format"]["schema"]

    @property
    def task(self):
        return next(task for name, task in TASKS.items() if name in self.schema["properties"])

    @property
    def system(self):
        return self.body["messages"][0]["content"] if self.vendor == "openai" else self.body["system"][0]["text"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def turns(self):
        """The turns to rewrite, by id."""
        return {id: text for id, text in pretend.turns_in(self.user) if id}


@dataclass
class Act:
    """What to do in place of the usual answer."""

    reply: str | dict | None = None
    stop: str = "end"  # or length, refusal
    status: int = 200
    error: str | None = None  # an error body, whatever the status
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None
    delay: float = 0
    hang_up: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    expire: bool = False  # in a batch


def first(*acts, task=None):
    """A script that plays `acts` on the first calls that hold a conversation, and then behaves."""
    remaining = iter(acts)
    return lambda call: next(remaining, None) if call.task == task or (not task and call.task != "probe") else None


def always(act, containing=""):
    """A script that plays `act` on every call that holds a conversation with this text."""
    return lambda call: act if call.task != "probe" and containing in call.user else None


class StandIn:
    def __init__(self, known=None, script=None, latency=0.0, key=None):
        self.known, self.latency, self.key = known or {}, latency, key
        self.script = script or (lambda call: None)
        self.calls, self.files, self.batches = [], {}, {}
        self.batches_end = True  # set to False to keep batches in progress
        self.batch_limit = None  # OpenAI fails a batch with more requests than this
        self.on_batch = lambda batch: None  # may return an Act for the call that created the batch
        self.in_flight = self.most_in_flight = 0
        self._ids, self._lock = count(1), threading.Lock()
        self._server = Server(("127.0.0.1", 0), Handler)
        self._server.stand_in = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def asked(self, task=None):
        """The calls for one task, or all that hold a conversation."""
        return [call for call in self.calls if call.task == task or (not task and call.task != "probe")]

    def complete(self, call):
        with self._lock:
            self.calls.append(call)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            act = self.script(call) or Act()
            body = self._completion(call, act)
            time.sleep(max(0, call.at + act.delay + self.latency - time.monotonic()))
            return act, body
        finally:
            call.answered_at = time.monotonic()
            with self._lock:
                self.in_flight -= 1

    def _completion(self, call, act):
        if act.error or act.status != 200:
            kind = "invalid_request_error" if act.status == 400 else "api_error"
            return {"type": "error", "error": {"type": kind, "message": act.error or "It went wrong."}}
        reply = pretend.answer(call.task, call.user, self.known) if act.reply is None else act.reply
        text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        read = act.input_tokens or len((call.system + call.user).encode()) // 4 | 1  # odd, so never a context's size
        written = act.output_tokens or len(text.encode()) // 4
        stop = STOPS[call.vendor][act.stop]
        if call.vendor == "anthropic":
            usage = {"input_tokens": read, "output_tokens": written}
            return {"type": "message", "content": [{"type": "text", "text": text}], "stop_reason": stop, "usage": usage}
        message = {"content": None, "refusal": "I can't."} if act.stop == "refusal" else {"content": text}
        usage = {"prompt_tokens": read, "completion_tokens": written}
        return {"choices": [{"index": 0, "message": message, "finish_reason": stop}], "usage": usage}

    def route(self, method, path, headers, content):
        """The act and the body for one HTTP request. An unknown id raises KeyError."""
        if self.key and self.key not in (headers.get("x-api-key"), headers.get("authorization", "")[7:]):
            return Act(status=401), {"error": {"message": f"Incorrect API key: {headers.get('x-api-key', '')}"}}
        match method, path.split("?")[0].removeprefix("/v1/").split("/"):
            case "POST", ["chat", "completions"]:
                return self.complete(Call("openai", json.loads(content), headers))
            case "POST", ["messages"]:
                return self.complete(Call("anthropic", json.loads(content), headers))
            case "POST", ["files"]:
                form = message_from_bytes(f"Content-Type: {headers['content-type']}\r\n\r\n".encode() + content)
                upload = next(part for part in form.walk() if part.get_filename())
                return Act(), {"id": self._store(upload.get_filename(), upload.get_payload(decode=True))}
            case "GET", ["files"]:
                return Act(), _page({**file, "content": None} for file in self.files.values())
            case "GET", ["files", id, "content"]:
                return Act(raw=self.files[id]["content"]), None
            case "DELETE", ["files", id]:
                return Act(), {"id": self.files.pop(id)["id"], "deleted": True}
            case "POST", ["batches"]:
                return self._start(self._openai_batch(json.loads(content)))
            case "POST", ["messages", "batches"]:
                return self._start(self._anthropic_batch(json.loads(content)))
            case "GET", ["batches"] | ["messages", "batches"]:
                return Act(), _page(map(self._shown, self.batches.values()))
            case "GET", ["batches", id] | ["messages", "batches", id]:
                return Act(), self._shown(self.batches[id])
            case "GET", ["messages", "batches", id, "results"]:
                return Act(raw=self.batches[id]["results"]), None
            case "DELETE", ["messages", "batches", id]:
                return Act(), {"id": self.batches.pop(id)["id"]}
        raise KeyError(path)

    def _store(self, name, content):
        id = f"file-{next(self._ids)}"
        self.files[id] = {"id": id, "filename": name, "created_at": int(time.time()), "content": content}
        return id

    def _start(self, batch):
        batch["id"] = f"batch-{next(self._ids)}"
        batch["results_url"] = f"{self.url}/messages/batches/{batch['id']}/results"
        self.batches[batch["id"]] = batch
        return self.on_batch(batch) or Act(), self._shown(batch)

    def _shown(self, batch):
        running = {} if self.batches_end else {"status": "in_progress", "processing_status": "in_progress"}
        return {**batch, "results": None, **running}

    def _openai_batch(self, order):
        lines = [json.loads(line) for line in self.files[order["input_file_id"]]["content"].splitlines()]
        batch = {**order, "created_at": int(time.time()), "size": len(lines)}
        if self.batch_limit and len(lines) > self.batch_limit:
            return {**batch, "status": "failed", "errors": {"data": [{"code": "token_limit_exceeded"}]}}
        done, undone = [], []
        for line in reversed(lines):  # the order of results is not promised
            act, body = self.complete(Call("openai", line["body"], {}, batch=True))
            response = None if act.expire else {"status_code": act.status, "body": body}
            failed = act.expire or act.status != 200
            (undone if failed else done).append({"custom_id": line["custom_id"], "response": response})
        return {
            **batch,
            "status": "expired" if any(line["response"] is None for line in undone) else "completed",
            "output_file_id": self._store("output", _lines(done)) if done else None,
            "error_file_id": self._store("errors", _lines(undone)) if undone else None,
        }

    def _anthropic_batch(self, order):
        results = []
        for line in reversed(order["requests"]):
            act, body = self.complete(Call("anthropic", line["params"], {}, batch=True))
            result = {"type": "errored", "error": body} if "error" in body else {"type": "succeeded", "message": body}
            results.append({"custom_id": line["custom_id"], "result": {"type": "expired"} if act.expire else result})
        return {
            "processing_status": "ended",
            "created_at": datetime.now(UTC).isoformat(),
            "request_counts": {"processing": 0, "succeeded": len(results), "errored": 0, "canceled": 0, "expired": 0},
            "results": _lines(results),
            "size": len(results),
        }


def _lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def _page(items):
    return {"data": list(items)[::-1], "has_more": False}


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in the tests of timeouts and kills."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            act, body = self.server.stand_in.route(self.command, self.path, headers, content)
        except KeyError:
            act, body = Act(status=404), {"error": {"message": "Not found."}}
        if act.hang_up:
            self.close_connection = True
            return
        payload = json.dumps(body).encode() if act.raw is None else act.raw
        self.send_response(act.status)
        for name, value in {"content-type": "application/json", "content-length": len(payload), **act.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass
