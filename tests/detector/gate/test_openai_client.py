"""The examples of docs/privacy-gate.md, with the real client and the real model, against a loopback server."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "privacy-gate.md"


@pytest.fixture
def received(monkeypatch):
    """The server repeats the last message. This yields the bodies of its requests."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            request = json.loads(bodies[-1])
            text = f"You said: {request['messages'][-1]['content']}"
            if request.get("stream"):
                chunks = ({"choices": [{"index": 0, "delta": {"content": each}}]} for each in (None, *text))
                answer = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
            else:
                function = {"name": "save", "arguments": json.dumps({"note": text})}
                calls = [{"id": "call_1", "type": "function", "function": function}]
                message = {"role": "assistant", "content": text, "tool_calls": calls, "annotations": []}
                answer = json.dumps({"choices": [{"index": 0, "message": message}]})
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
            self.end_headers()
            self.wfile.write(answer.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "invented")
        yield bodies
        server.shutdown()


def test_the_server_sees_only_masks_and_the_user_only_values(received, capsys):
    examples, names = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL), {}
    assert len(examples[0].splitlines()) <= 10
    for example in examples:
        exec(example, names)
    names["client"].chat.completions.create(model="any", messages=names["gate"].protect(names["messages"]))

    echo, printed = f"You said: {names['messages'][0]['content']}", capsys.readouterr().out
    assert "Mira Olsted" in echo
    assert printed.count(echo) == 2
    assert "The policy does not let out secret." in printed
    assert json.loads(names["message"].tool_calls[0].function.arguments) == {"note": echo}
    assert "I'm [PERSON_1] ([EMAIL_1])." in received[0]
    assert "tool_calls" in received[-1] and "Sign it [PERSON_1.2]." in received[-1]
    assert not re.search("mira|olsted", "".join(received), re.IGNORECASE)
