import json
import unicodedata

from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from pii_trace.cli import app
from pii_trace.review.terminal import printable
from tests.review.runs import HOSTILE, released_texts
from tests.runs import command


def printed(*arguments):
    return CliRunner().invoke(app, ["queue", *map(str, arguments)], catch_exceptions=False).stdout


def controls_in(text):
    return {each for each in text if unicodedata.category(each) in ("Cc", "Cf")} - set("\n\t\u200c\u200d")


def test_a_list_gives_ids_and_reasons_and_quotes_nothing(run, key):
    listing = json.loads(printed("list", run.root, "--reason", "annotation_failed", "--json"))
    assert listing["records"] == [
        {"id": key["failed"], "status": "held", "language": "en", "reasons": ["annotation_failed"], "labels": []}
    ]
    table = printed("list", run.root)
    assert table.splitlines()[0].split() == [key["missed"], "held", "en", "audit_flag", "private_person"]
    assert len(table.splitlines()) == 5
    assert "Quillon" not in table + printed("list", run.root, "--json")


def test_a_record_shows_its_spans_and_findings_without_colour(run, key):
    text = printed("show", run.root, key["missed"])
    assert "I am [Ann Berg](person_1)." in text
    assert ">>>Quillon<<<" in text
    assert "A first name." in text


def test_control_characters_never_reach_the_terminal(run, key):
    text, as_json = (printed("show", run.root, key["hostile"], *option) for option in ([], ["--json"]))
    assert not controls_in(text + as_json)
    assert "\\u001b]0;owned" in text
    assert json.loads(as_json)["source"]["turns"][0]["text"] == HOSTILE


@given(st.text(st.characters(codec="utf-8") | st.characters(categories=["Cc", "Cf"])))
def test_escaped_json_keeps_its_meaning(text):
    escaped = printable(json.dumps(text, ensure_ascii=False))
    assert json.loads(escaped) == text
    assert not controls_in(escaped)


def test_a_decision_reaches_the_release_before_the_command_ends(run, key):
    marked = printed(
        "decide",
        run.root,
        "mark",
        key["dog"],
        key["dog again"][:10],
        "--text",
        "Wuffel",
        "--label",
        "other_pii",
        "--json",
    )
    assert [each["status"] for each in json.loads(marked)] == ["released", "released"]
    texts = released_texts(run)
    assert "Wuffel" not in texts["dog"] + texts["dog again"]


def test_a_stale_version_is_refused_in_one_line(run, key):
    done = command("queue", "decide", run.root, "drop", key["dog"], "--if-version", "0-00000000")
    assert (done.returncode, done.stderr) == (
        1,
        "Error: This record has changed since you looked at it. Nothing was saved.\n",
    )
