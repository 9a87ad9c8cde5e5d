import json
import signal
import socket
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.review.server import serving
from tests.review.runs import released_texts
from tests.runs import COMMAND


def ask(url, body=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    method, content = ("POST", json.dumps(body)) if body else ("GET", None)
    connection.request(method, f"{parts.path}?{parts.query}", content, {"Content-Type": "application/json", **headers})
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


@pytest.fixture
def page(queue):
    with serving(queue) as page:
        yield page


def test_only_the_token_opens_anything(page, key):
    root = page.url.rsplit("/", 2)[0]
    for path in ("", "app.js", "api/records", f"api/records/{key['dog']}"):
        assert ask(page.url + path).status == 200
        assert {ask(f"{root}/{wrong}{path}").status for wrong in ("", "wrong/", "%C3%A9/")} == {403}
    assert urlsplit(page.url).hostname == "127.0.0.1"


def test_other_hosts_and_origins_are_turned_away(page, queue, key):
    url = f"{page.url}api/records/{key['dog']}"
    drop = {"action": "drop", "version": queue.show(key["dog"]).version}
    for header in (
        {"Host": "site.test"},
        {"Host": "127.0.0.1.site.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert (ask(url, **header).status, ask(url, drop, **header).status) == (403, 403)
    assert queue.version() == 0
    assert ask(url, Host="localhost:9000", Origin="http://localhost:9000").status == 200  # through an SSH tunnel


def test_nothing_is_cached_and_no_outside_asset_can_load(page):
    for path in ("", "app.js", "api/records", "api/records/nothing", "missing"):
        headers = ask(page.url + path).headers
        assert headers["Cache-Control"] == "no-store"
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_the_address_given_to_the_browser_works_once(page):
    assert page.url.endswith(ask(page.launch_url).headers["Location"])
    assert ask(page.launch_url).status == 403


def test_wrong_requests_are_refused(page, key):
    url = f"{page.url}api/records/{key['dog']}"
    assert ask(url, {"action": "drop", "version": "old"}).status == 409
    assert ask(url, {"action": "drop"}).status == 422
    assert ask(f"{page.url}api/records?status=nothing").status == 422
    assert ask(f"{page.url}api/records/nothing").status == 400


def test_a_fault_quotes_no_text(run, page, key, capfd, caplog):
    run.drafts_path(0).write_text('{"key": "Ann Berg"}\n')
    response = ask(f"{page.url}api/records/{key['missed']}")
    assert response.status == 500
    assert "Berg" not in response.text + caplog.text + "".join(capfd.readouterr())


def test_a_port_in_use_is_refused(queue):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="not free"):
        serving(queue, taken.getsockname()[1]).__enter__()


def test_an_update_that_fails_is_reported(run, queue, key):
    queue.decide(key["dog"], "drop")
    run.unfinished.touch()
    with pytest.raises(PiiTraceError, match=r"saved, but .* not finished"), serving(queue) as page:
        assert json.loads(ask(f"{page.url}api/release").text)["state"] == "unfinished"


def test_stopping_the_command_right_after_a_decision_still_updates_the_release(run, queue, key):
    command = [COMMAND, "review", run.root, "--no-browser", "--who", "bo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = f"{process.stdout.readline().strip()}api/records/{key['failed']}"
            assert ask(url, {"action": "approve", "version": json.loads(ask(url).text)["version"]}).status == 200
        finally:
            process.send_signal(signal.SIGTERM)
        messages = process.stderr.read()
    assert (process.returncode, messages.splitlines()[-1]) == (0, "The release is up to date.")
    assert "failed" in released_texts(run)
    assert queue.show(key["failed"]).history[0].who == "bo"
