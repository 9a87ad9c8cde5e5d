"""The installed command, with its real Prefect server."""

import base64
import json
import os
import socket
import subprocess
import sys

import pytest

from pii_trace.config import Config
from tests.runs import SAMPLE, command, release_bytes, released_rows, seeded_folder, summary_of, write_support_chats

CANARY = "quillfeather"
# Python imports this in the command and in each process that it starts.
NO_NETWORK = """
import os, sys
def watch(event, arguments):
    host = arguments[1][0] if event == "socket.connect" and isinstance(arguments[1], tuple) else None
    host = arguments[0] if event == "socket.getaddrinfo" else host
    if host not in (None, "127.0.0.1", b"127.0.0.1"):
        open(os.environ["CONNECTIONS"], "a").write(f"{host}\\n")
        raise OSError("no network in this test")
sys.addaudithook(watch)
"""


def test_the_default_build_of_the_sample_works_offline(tmp_path):
    from pii_trace.detector.download import fetch

    fetch("openai/privacy-filter")
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    env = {"PYTHONPATH": str(tmp_path), "CONNECTIONS": str(tmp_path / "connections"), "OPENAI_API_KEY": "sk-test"}
    seeded_folder(tmp_path / "run", [SAMPLE], Config())
    result = command("build", SAMPLE, "--out", tmp_path / "run", env=env)
    assert result.returncode == 0, result.stderr
    assert not (tmp_path / "connections").exists()

    summary, rows = summary_of(tmp_path / "run"), released_rows(tmp_path / "run")
    assert summary["read"] == 36 == summary["released"] + summary["held"] + summary["dropped"]
    assert summary["reasons"]["encoded_value"] == 1
    assert len(rows) == summary["released"] >= 33
    assert "The wording was kept" in result.stdout
    assert "--llm" in result.stdout
    text = "\n".join(turn["text"] for row in rows.values() for turn in row["turns"])
    for private in (
        "Tenbrook",
        "Pemberley",
        "QX7R2M",
        "tvarnak",
        "Achterkamp",
        "Глеб",
        "谭若溪",
        "남궁서하",
        "Gravel92",
    ):
        assert private not in text
    for public in ("Albert Einstein", "Лев Толстой", "user@example.com", "text[::-1]"):
        assert public in text
    for row in rows.values():
        for span in row["spans"]:
            assert row["turns"][span["turn"]]["text"][span["start"] : span["end"]] == span["text"]
    assert command("verify", tmp_path / "run" / "release").returncode == 0


@pytest.fixture
def closed_port():
    """The URL of a port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_a_canary_stays_in_the_private_folder(tmp_path, closed_port):
    text = f"My email is {CANARY}@post.test."
    good = {"id": CANARY, "turns": [{"role": "user", "text": text}]}
    held = {"id": "h", "turns": [{"role": "user", "text": text + " " + base64.b64encode(text.encode() * 9).decode()}]}
    lines = [
        json.dumps(good),
        json.dumps(held),
        json.dumps(good)[:-9],
        json.dumps({"id": "r", "turns": [{"role": CANARY, "text": text}]}),
        json.dumps({"id": "t", "turns": [{"role": "user", "text": {CANARY: text}}]}),
        json.dumps(good | {"spans": [{"turn": 0, "start": 0, "end": 999, "label": CANARY}]}),
        json.dumps(good | {"language": CANARY, "turns": [{"role": "user", "text": "Hello there."}]}),
        json.dumps(good),
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    home, run = tmp_path / "home", tmp_path / "run"
    home.mkdir()
    # The user's own Prefect settings must not be used.
    env = {"HOME": str(home), "TMPDIR": str(home), "PREFECT_API_URL": f"{closed_port}/api"}
    result = command("build", tmp_path / "in.jsonl", "--out", run, "--annotators", "rules", env=env)

    assert result.returncode == 0, result.stderr
    summary = summary_of(run)
    assert [summary[name] for name in ("read", "released", "held", "dropped", "skipped")] == [4, 2, 1, 1, 4]
    assert "line 3" in result.stdout
    assert CANARY not in result.stdout + result.stderr + json.dumps(released_rows(run))
    assert (run / "private").stat().st_mode & 0o777 == 0o700
    assert (run / "private" / "prefect" / "prefect.db").exists()
    public = [path for path in run.rglob("*") if not path.is_relative_to(run / "private")]
    for path in [*public, *(run / "private" / "prefect").rglob("*"), *home.rglob("*")]:
        assert path.is_dir() or CANARY.encode() not in path.read_bytes(), path


def test_an_added_input_keeps_earlier_rows_and_decisions_and_is_checked_against_them(tmp_path):
    first, run = write_support_chats(tmp_path / "first.jsonl", 40), tmp_path / "run"
    with first.open("a") as file:
        file.write(json.dumps({"messages": [{"role": "user", "content": "Is ZX81Q44T9 a good band name?"}]}) + "\n")
    arguments = ("--out", run, "--annotators", "rules")
    seeded_folder(run, [first], Config(annotators=("rules",)))
    assert command("build", first, *arguments).returncode == 0
    dropped = next(key for key, row in released_rows(run).items() if row["spans"])
    assert command("queue", "decide", run, "drop", dropped).returncode == 0
    before = released_rows(run)
    annotated = run / "private" / "shards" / "000000" / "annotated.jsonl"
    written = annotated.stat().st_mtime_ns

    second = write_support_chats(tmp_path / "second.jsonl", 10, seed=1)
    with second.open("a") as file:
        file.write(json.dumps({"messages": [{"role": "user", "content": "My account number is ZX81Q44T9."}]}) + "\n")
    assert command("build", first, second, *arguments).returncode == 0

    after = released_rows(run)
    assert (len(after), dropped in after, annotated.stat().st_mtime_ns) == (51, False, written)
    (changed,) = [key for key in before if before[key] != after[key]]
    assert "band name" in after[changed]["turns"][0]["text"]
    assert "ZX81Q44T9" not in json.dumps(after)

    release = release_bytes(run)
    assert command("build", first, second, *arguments).returncode == 0
    assert release_bytes(run) == release


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl"], "missing.jsonl"),
        (["empty.jsonl"], "empty"),
        ([SAMPLE, "--annotators", "rulez"], "'rulez' is unknown"),
        ([SAMPLE, "--llm", "gpt"], "'gpt' is no LLM"),
        ([SAMPLE, "--limit", "0"], "limit"),
        ([SAMPLE, "--config", "missing.toml"], "missing.toml"),
        ([SAMPLE, "--max-cost", "5"], "--llm"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_nothing(tmp_path, arguments, message):
    (tmp_path / "empty.jsonl").touch()
    result = command("build", *arguments, "--out", "run", cwd=tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


def test_help_loads_nothing_heavy():
    code = "import sys, pii_trace.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ).split()
    assert not {"prefect", "torch", "pyarrow", "numpy", "openai", "faker", "fastapi"} & set(loaded)
