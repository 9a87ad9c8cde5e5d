"""The whole method, by the installed command, through both SDKs."""

import json
import os
import signal
import subprocess
import threading
import time
from collections import Counter

from tests.llm.stand_in import Act, always
from tests.runs import COMMAND, command, released_rows, summary_of, write_support_chats

FIRST, SECOND = "openai:gpt-5.4-mini", "anthropic:claude-haiku-4-5"


def arguments(folder, server, source, roles):
    (folder / "config.toml").write_text(f"{roles}\n[llm]\nconcurrency = 4\nretries = 0\n")
    return ["build", source, "--out", folder / "run", "--config", folder / "config.toml", "--base-url", server.url]


def test_each_role_works_and_no_fault_releases_a_record_unchecked(server, tmp_path):
    emails = [f"{name}.varnak{number}@post.test" for number, name in enumerate(["teo", "ilka", "jon", "bo", "cy"] * 5)]
    texts = [
        "Hello, I'm Mira Olsted and my therapy session has to move to another day.",
        "Please forward the invitation to these people: " + " ".join(emails),
        "This is a topic that the annotator will not touch.",
        "Here is a sentence that the paraphraser only copies.",
        "Now a remark which stumps the auditor completely.",
        "Skarvoy is where I live and work these days.",
    ]
    source = tmp_path / "chats.jsonl"
    source.write_text("".join(json.dumps({"messages": [{"role": "user", "content": text}]}) + "\n" for text in texts))
    all_but_one = [{"text": email, "label": "private_email"} for email in emails if email != emails[16]]
    singled_out = {"identifiers": [], "combinations": [{"text": "skarvoy", "why": "Nine people live there."}]}
    acts = {
        ("annotate", "invitation"): Act({"identifiers": all_but_one, "sensitive": False}),
        ("annotate", "will not touch"): Act(stop="refusal"),
        ("paraphrase", "only copies"): Act({"t1": texts[3]}),
        ("audit", "stumps"): Act(stop="length"),
        ("audit", "skarvoy"): Act(singled_out),
    }
    server.script = lambda call: next(
        (act for (task, word), act in acts.items() if task == call.task and word in call.user), None
    )
    roles = f'annotators = ["{FIRST}", "{SECOND}"]\nparaphraser = "{SECOND}"\nauditor = "{FIRST}"'

    done = command(*arguments(tmp_path, server, source, roles))

    assert done.returncode == 0, done.stderr
    assert f"{FIRST} at {server.host} will receive source text" in done.stderr
    summary, rows = summary_of(tmp_path / "run"), list(released_rows(tmp_path / "run").values())
    assert summary["reasons"] == {"annotation_failed": 1, "paraphrase_failed": 1, "audit_failed": 1, "audit_flag": 1}
    assert summary["labels"] == {"private_person": 1, "private_email": 25}
    assert summary["agreement"] == {"private_person": 1, "private_email": 1}
    assert summary["audit"]["also_annotator"]
    assert sum(usage["calls"] for usage in summary["tokens"].values()) == len(server.calls)
    assert sorted((row["paraphrased"], row["sensitive"]) for row in rows) == [(True, False), (True, True)]
    later_stages = "".join(call.user for call in server.calls if call.task != "annotate")
    for value in ("Mira", "Olsted", "varnak"):
        assert value not in str(rows) + later_stages + done.stdout + done.stderr


def test_after_a_kill_and_a_wrong_key_the_same_command_repeats_no_finished_call(server, tmp_path):
    source = write_support_chats(tmp_path / "chats.jsonl", 100)
    build = arguments(tmp_path, server, source, f'annotators = ["rules", "{FIRST}"]\nparaphraser = "{SECOND}"')
    places, killed = threading.Semaphore(40), threading.Event()

    def answer_forty(call):
        if call.task != "probe" and not places.acquire(blocking=False):
            killed.wait(300)
            return Act(hang_up=True)
        return None

    server.script = answer_forty
    process = subprocess.Popen([COMMAND, *map(str, build)], stderr=subprocess.DEVNULL, start_new_session=True)
    while len(server.asked()) < 44 and process.poll() is None:  # four more have taken the places of the last answered
        time.sleep(0.05)
    time.sleep(0.2)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    unfinished = {call.user for call in server.asked() if call.answered_at is None}
    killed.set()

    server.script, server.key = always(None), "right"
    refused = command(*build, env={"PII_TRACE_API_KEY": "wrong"})
    assert (refused.returncode, "HTTP 401" in refused.stderr) == (1, True)

    done = command(*build, env={"PII_TRACE_API_KEY": "right"})
    assert done.returncode == 0, done.stderr
    times_asked = Counter(call.user for call in server.asked())
    assert {user for user, times in times_asked.items() if times > 1} == unfinished
    assert (len(unfinished), len(server.asked("annotate"))) == (4, 104)
    assert summary_of(tmp_path / "run")["read"] == 100


def test_a_dry_run_shows_the_cost_and_sends_nothing(server, tmp_path):
    source = write_support_chats(tmp_path / "chats.jsonl", 10)
    done = command(*arguments(tmp_path, server, source, f'annotators = ["{FIRST}", "openai:mine"]'), "--dry-run")
    assert (done.returncode, server.calls, (tmp_path / "run").exists()) == (0, [], False)
    assert "$" in done.stdout and "unknown" in done.stdout
