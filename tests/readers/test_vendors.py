import json

import pytest

from pii_trace.errors import UsageError
from pii_trace.readers.gemini import html_text
from tests.readers.support import SAMPLES, Reading, jsonl, openai, zipped


def node(parent, role, *parts, time=None, **fields):
    content = {"content_type": "text", "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": time, **fields}}


def chatgpt(current=None, **nodes):
    return {"conversation_id": "c", "current_node": current, "mapping": nodes}


def test_chatgpt_follows_the_current_node_whatever_the_times_and_key_order(reading):
    nodes = {"new": node("q", "assistant", "New", time=9), "old": node("q", "assistant", "Old", time=2)}
    nodes["q"] = node(None, "user", "Q", time=5)
    found = reading([chatgpt("old", **nodes), chatgpt("gone", **nodes)])
    assert found.said == [["user: Q", "assistant: Old"], ["user: Q", "assistant: New"]]
    assert found.tally.left_out == {"other_branch": 2}


def test_chatgpt_survives_loops_long_chains_and_a_null_mapping(reading):
    loop = chatgpt("b", a=node("b", "user", "A"), b=node("a", "assistant", "B"))
    chain = chatgpt("4999", **{str(i): node(str(i - 1), "user", "x") for i in range(5000)})
    found = reading([{"mapping": None}, loop, chain])
    assert found.said == [["user: A", "assistant: B"], ["user: x"] * 5000]
    assert found.tally.skipped == {"malformed": 1}
    assert "record 1" in found.tally.positions[0]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('Ask \ue200entity\ue202["people","Ola Brek","a vet"]\ue201 today', "Ask Ola Brek today"),
        ("True.  \ue200cite\ue202turn0search1\ue201 Next", "True. Next"),
        ("True 【7†source】 【4:0†notes.txt】.", "True."),
        ("\ue203Ola\ue204 【注意】", "Ola 【注意】"),
        ("A \ue200entity\ue202[broken\ue201.", "A."),
    ],
)
def test_chatgpt_markers(reading, text, shown):
    assert reading([chatgpt(a=node(None, "assistant", text))]).said == [[f"assistant: {shown}"]]


def test_an_account_s_other_files_are_never_read_as_chats(reading):
    chats = json.dumps([chatgpt(a=node(None, "user", "Hi"))])
    upload = jsonl(openai("An upload"))
    members = {"conversations.json": chats, "user.json": "{}", "files/a.jsonl": upload, "b.csv": b"\xff"}
    found = reading(zipped(members | {"design_chats/a.json": "{}"}))
    assert found.said == [["user: Hi"]]
    assert found.tally.notes() == ["Files not read: 3 account files and uploads, 1 Claude project chats."]


def test_the_index_of_a_claude_export_is_named(reading):
    with pytest.raises(UsageError, match="only the index"):
        reading({"data_files": [{"export_url": "https://example.com/1.zip"}]})


def test_gemini_in_another_language_or_as_html(reading):
    log = [{"header": "Gemini-Apps", "title": "Gefragt:\xa0Wer ist Ola?", "time": "2026-01-01T00:00:00Z"}]
    with pytest.raises(UsageError, match="--gemini-prefix"):
        reading(log)
    assert reading(log, gemini_prefix="Gefragt:").said == [["user: Wer ist Ola?"]]
    with pytest.raises(UsageError, match="choose JSON"):
        reading(zipped({"Takeout/My Activity/Gemini Apps/MyActivity.html": "<html></html>"}))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>555-<b>01</b>42<br>next</p>", "555-0142\nnext"),
        ("<ol><li>a<ul><li>b</li></ul></li></ol>c", "- a\n- b\nc"),
        ("<pre><code>if a &lt; b:\n    go()\n</code></pre>", "if a < b:\n    go()"),
        ("<table><tr><td>Ola</td><td>Brek</td></tr><tr><td>1</td><td>2</td></tr></table>", "Ola | Brek\n1 | 2"),
        ("AT&T, 1 < 2 &amp", "AT&T, 1 < 2 &"),
        ("<style>p {}</style>&#xD83D;", "\ufffd"),
    ],
)
def test_gemini_html(html, text):
    assert html_text(html) == text


def test_open_webui_without_a_current_id_and_with_a_stopped_answer(reading):
    messages = {
        "b": {"parentId": "a", "role": "assistant", "content": 'Wait.\n<details type="reasoning">Ola is'},
        "a": {"parentId": None, "role": "user", "content": "<think>mine</think>"},
    }
    found = reading([{"chat": {"history": {"messages": messages}}}])
    assert found.said == [["user: <think>mine</think>", "assistant: Wait."]]


def test_all_roles_keeps_system_prompts_calls_and_results_in_order():
    assert Reading(SAMPLES / "anthropic.jsonl", all_roles=True).said[0] == [
        "system: The caller is patient 88-1042.",
        "user: Move the appointment for Isaura Pendlecott.",
        'tool: find({"name": "Isaura Pendlecott"})',
        "tool: Born 1962-11-30",
        "assistant: Which day suits Isaura?",
        "tool: slots({})",
        "tool: Mon, Fri",
        "user: Friday, please.",
        "assistant: Moved to Friday.",
    ]
    assert Reading(SAMPLES / "anthropic.jsonl").tally.left_out == {
        "system": 2,
        "tool": 4,
        "reasoning": 2,
        "not_text": 1,
    }


def test_all_roles_never_keeps_reasoning_or_hidden_context():
    everything = str(Reading(SAMPLES, all_roles=True).said)
    assert "tool: Lives at 14 Quillon Row." in everything
    for hidden in ("night nurse", "wants a short letter", "She wants brevity", "Nieves da su DNI", "Confirm it."):
        assert hidden not in everything


@pytest.mark.parametrize(
    ("id", "group"), [("aB3xQ_0", "aB3xQ"), ("aB3xQ_14", "aB3xQ"), ("x_2", "x"), ("identity_7", None), (7, None)]
)
def test_pieces_of_a_sharegpt_chat_share_a_group(reading, id, group):
    [found] = reading([{"id": id, "conversations": [{"from": "human", "value": "Hi"}]}]).conversations
    assert (found.id, found.group) == (str(id), group)


def test_bare_lists_of_messages(reading):
    first, second = openai("A", "B")["messages"], openai("C")["messages"]
    assert reading(first).said == [["user: A", "assistant: B"]]
    for content in (jsonl(first, second), [first, second]):
        assert reading(content).said == [["user: A", "assistant: B"], ["user: C"]]
    assert len(reading(jsonl(openai("x" * 2_000_000)["messages"], second), "a.jsonl").said) == 2


COMPLETION = {"choices": [{"message": {"role": "assistant", "content": "B"}}]}


@pytest.mark.parametrize(
    "logged",
    [
        openai("A", response=COMPLETION),
        openai("A", response="B"),
        openai("A", "B", response="B"),
        {"request": openai("A"), "response": COMPLETION},
        {"request": openai("A"), "response": {"role": "assistant", "content": [{"type": "text", "text": "B"}]}},
        {"custom_id": "r-1", "body": openai("A", "B")},
        {"messages": [{"sender": "user", "message": "A"}, {"speaker": "bot", "text": "B"}]},
    ],
)
def test_a_request_log_keeps_the_answer(reading, logged):
    assert reading(jsonl(logged)).said == [["user: A", "assistant: B"]]


def test_a_failed_request_has_no_answer(reading):
    assert reading(jsonl(openai("A", response={"error": "overloaded"}))).said == [["user: A"]]
