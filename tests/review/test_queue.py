import getpass
from base64 import b64encode
from dataclasses import replace

import pytest

from pii_trace.errors import UsageError
from pii_trace.files import write_lines
from pii_trace.outcomes import APPROVABLE, EXPLANATIONS, Finding
from pii_trace.refresh import refresh
from pii_trace.review.decisions import ConflictError
from pii_trace.review.listing import Filter
from pii_trace.review.queue import Queue, open_queue
from pii_trace.review.view import ADVICE
from tests.review.runs import held_run, keys_of, released_texts
from tests.runs import outcomes_by_id
from tests.support import chat


def listed(queue, key, **wanted):
    names = {value: name for name, value in key.items()}
    return [names[row.id] for row in queue.list(Filter(**wanted)).rows]


def result_of(view):
    return " ".join(turn.text for turn in view.result.turns)


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({}, ["missed", "dog", "dog again", "failed", "hostile"]),
        ({"status": "released"}, ["clean", "plain"]),
        ({"reason": "annotation_failed"}, ["failed"]),
        ({"label": "private_email"}, ["dog again"]),
        ({"label": "other_pii", "language": "en"}, ["dog again"]),
        ({"language": "de"}, ["dog"]),
        ({"search": "WUFFEL"}, ["dog", "dog again"]),
        ({"search": '"document.title'}, ["hostile"]),
        ({"search": "Ann Berg"}, []),
        ({"search": "entity_id"}, []),
    ],
)
def test_filters(queue, key, wanted, expected):
    assert listed(queue, key, **wanted) == expected


def test_pages_counts_and_progress(queue, key):
    queue.decide(key["dog"], "drop")
    queue.decide(key["missed"], "regenerate")
    listing = queue.list(offset=1, limit=2)
    assert ([row.id for row in listing.rows], listing.total) == ([key["dog again"], key["failed"]], 4)
    assert (listing.counts, listing.settled) == ({"held": 4, "decided": 2, "released": 2, "dropped": 1}, 1)
    assert listing.choices["reason"] == {"audit_flag": 3, "annotation_failed": 1}


def test_a_record_shows_both_sides_and_where_its_finding_is(queue, key):
    view = queue.show(key["missed"][:8])
    assert [view.result.turns[turn].text[start:end] for turn, start, end in view.findings[0].places] == ["Quillon"] * 2
    assert view.replaced == ("Ann Berg", "Ann Berg")
    assert [span.entity_id for span in view.source.spans] == [span.entity_id for span in view.result.spans]


def test_every_reason_has_advice():
    assert ADVICE.keys() == EXPLANATIONS.keys()


def test_a_mark_shows_at_once_and_reaches_the_release(run, queue, key):
    view = queue.decide(key["missed"], "mark", "Quillon", "private_person")
    assert (view.status, view.replaced.count("Quillon")) == ("released", 2)
    assert "missed" not in listed(Queue(run), key)
    refresh(run)
    assert released_texts(run)["missed"] == result_of(view)
    assert "Quillon" not in result_of(view)
    assert queue.show(key["missed"]) == view


def test_a_span_can_be_relabelled_and_removed(queue, key):
    assert [span.label for span in queue.decide(key["clean"], "mark", "Volvo", "secret").result.spans][-1] == "secret"
    view = queue.decide(key["clean"], "harmless", "Volvo")
    assert view.replaced == ("Orla Finch",)
    assert result_of(view).endswith("drives a Volvo.")


def test_regenerating_draws_new_values_and_undo_brings_the_old_ones_back(queue, key):
    before = queue.show(key["clean"])
    assert queue.decide(key["clean"], "regenerate").result != before.result
    assert queue.decide(key["clean"], "undo").result == before.result


def test_harmless_here_and_everywhere(run, queue, key):
    queue.decide(key["dog"], "harmless", "Wuffel")
    assert [queue.show(key[id]).status for id in ("dog", "dog again")] == ["released", "held"]
    queue.decide(key["dog"], "harmless-everywhere", "Wuffel")
    assert queue.show(key["dog again"]).status == "released"
    assert "dog again" not in listed(queue, key)
    refresh(run)
    queue.decide(key["dog"], "undo")
    assert queue.show(key["dog again"]).status == "held"


def test_pulling_back_takes_a_record_out_until_it_is_approved(run, queue, key):
    queue.decide_and_apply([key["clean"]], "pull-back")
    assert "clean" not in released_texts(run)
    queue.decide_and_apply([key["clean"]], "approve")
    assert "clean" in released_texts(run)


def test_an_edit_after_an_approval_needs_another_approval(queue, key):
    assert queue.decide(key["failed"], "approve").status == "released"
    assert queue.decide(key["failed"], "mark", "Tarquin", "private_person").status == "held"


def test_an_approval_does_not_cover_a_finding_that_was_hidden_when_it_was_given(tmp_path):
    flag = Finding("audit_flag", "Wuffel")
    conversations = [chat("Wuffel barks.", id="first"), chat("Wuffel bites.", id="second")]
    run = held_run(
        tmp_path, conversations, {"first": [flag], "second": [flag]}, {"second": [Finding("annotation_failed")]}
    )
    queue, key = Queue(run), keys_of(run)
    queue.decide(key["first"], "harmless-everywhere", "Wuffel")
    assert queue.decide(key["second"], "approve").status == "released"
    queue.decide(key["first"], "undo")
    assert queue.show(key["second"]).status == "held"


@pytest.mark.parametrize("reason", sorted(EXPLANATIONS.keys() - APPROVABLE))
def test_a_failed_gate_cannot_be_approved(run, queue, key, reason):
    first, *rest = run.outcomes(0)
    write_lines(run.path(0, "outcomes"), [replace(first, findings=(*first.findings, Finding(reason))), *rest])
    with pytest.raises(UsageError, match="no approval can settle"):
        queue.decide(first.key, "approve")
    assert queue.version() == 0


def test_a_decision_on_a_version_that_is_gone_is_refused(run, queue, key):
    seen = queue.show(key["dog"]).version
    Queue(run, "bo").decide(key["dog"], "drop", if_version=seen)
    with pytest.raises(ConflictError):
        queue.decide(key["dog"], "approve", if_version=seen)
    assert [(each.who, each.action) for each in queue.show(key["dog"]).history] == [("bo", "drop")]


def test_a_record_that_changed_through_a_mark_on_another_has_a_new_version(tmp_path):
    run = held_run(tmp_path, [chat("Ask Orsolya Vantorre.", id="first"), chat("Orsolya Vantorre left.", id="second")])
    queue, key = Queue(run), keys_of(run)
    seen = queue.show(key["second"]).version
    queue.decide_and_apply([key["first"]], "mark", "Orsolya Vantorre", "private_person")
    assert "Vantorre" not in released_texts(run)["second"]
    with pytest.raises(ConflictError):
        queue.decide(key["second"], "pull-back", if_version=seen)


def test_a_paraphrased_record_shows_its_source_with_the_same_entities(run, key):
    (run.private / "config.json").write_text(
        run.config.model_copy(update={"paraphraser": "openai:m"}).model_dump_json()
    )
    for shard in run.shards():
        drafts = list(run.drafts(shard))
        if shard == 1:
            other = chat("A «other:Volvo» is what «person:Orla Finch» has.")
            spans = tuple(
                replace(span, entity_id=id) for span, id in zip(other.spans, ["other_1", "person_1"], strict=True)
            )
            drafts[1] = replace(drafts[1], paraphrase=replace(other, spans=spans))
        write_lines(run.path(shard, "paraphrased"), drafts)
    queue = Queue(type(run)(run.root))
    view = queue.decide(key["clean"], "regenerate")
    assert (view.paraphrased, view.source.turns[0].text) == (True, "Orla Finch drives a Volvo.")
    assert [span.entity_id for span in view.source.spans] == [span.entity_id for span in view.result.spans][::-1]


@pytest.mark.parametrize(
    ("id", "decision", "message"),
    [
        ("dog", ("mark", "Wuffel"), "needs a label"),
        ("dog", ("harmless",), "needs the text"),
        ("dog", ("drop", "Wuffel"), "takes no text"),
        ("dog", ("mark", "Waffel", "secret"), "not in this record"),
        ("dog", ("mark", " , ", "secret"), "letter or a digit"),
        ("dog", ("undo",), "no decision to undo"),
        ("dog", ("pull-back",), "is held"),
        ("clean", ("approve",), "is released"),
    ],
)
def test_a_wrong_decision_is_refused_and_not_saved(queue, key, id, decision, message):
    with pytest.raises(UsageError, match=message):
        queue.decide(key[id], *decision)
    assert queue.version() == 0


def test_a_refusal_on_one_of_several_records_names_it_and_saves_nothing(queue, key):
    with pytest.raises(UsageError, match=f"{key['clean']}: .* is released. Nothing was saved"):
        queue.decide_and_apply([key["dog"], key["clean"]], "approve")
    assert queue.version() == 0


def test_an_id_given_twice_is_decided_on_once(queue, key):
    assert len(queue.decide_and_apply([key["dog"], key["dog"][:10]], "regenerate")) == queue.version() == 1


@pytest.mark.parametrize("action", ["harmless", "harmless-everywhere"])
def test_an_encoded_source_value_cannot_be_called_harmless(tmp_path, action):
    block = b64encode(b"This card belongs to Odalys Fenwright, who would like to have it back. " * 3).decode()
    queue = Queue(held_run(tmp_path, [chat(f"I am «person:Odalys Fenwright». What is {block} here?")]))
    [row] = queue.list(Filter(reason="encoded_value")).rows
    for text in (block, f"is {block} here"):
        with pytest.raises(UsageError, match="Mark the whole block"):
            queue.decide(row.id, action, text)
    assert queue.decide(row.id, "mark", block, "other_pii").status == "released"


@pytest.mark.parametrize("repeats", [1, 3])
def test_harmless_everywhere_releases_no_encoded_source_value_of_another_record(tmp_path, repeats):
    block = b64encode(b"This card belongs to Odalys, who would like to have it back. " * repeats).decode()
    texts = f"What is {block} here?", f"I am «person:Odalys». Decode {block} for me."
    run = held_run(tmp_path, [chat(text, id=str(number)) for number, text in enumerate(texts)])
    Queue(run).decide_and_apply(outcomes_by_id(run)["0"].key, "harmless-everywhere", block)
    assert [finding.reason for finding in outcomes_by_id(run)["1"].findings] == ["encoded_value"]


def test_without_a_login_name_records_can_be_read_and_a_decision_asks_for_a_name(run, key, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: {}["no such user"])
    queue = Queue(run)
    assert queue.show(key["dog"]).status == "held"
    with pytest.raises(UsageError, match="--who"):
        queue.decide(key["dog"], "drop")


@pytest.mark.parametrize("id", ["", "nothing", "../secret"])
def test_an_unknown_id_is_refused(queue, id):
    with pytest.raises(UsageError, match="No record"):
        queue.show(id)


def test_harmless_everywhere_restores_no_part_of_a_name_and_nothing_in_an_approved_record(tmp_path):
    conversations = [
        chat("We hiked to «person:Varnak» and back.", id="town"),
        chat("The bus to «person:Varnak» is late.", id="town again"),
        chat("I am «person:Ilse Varnak».", "Hello Ms «person:Varnak».", id="surname"),
        chat("Ask «person:Varnak» for the key.", id="approved"),
    ]
    run = held_run(tmp_path, conversations, {}, {"approved": [Finding("annotation_failed")]})
    queue, key = Queue(run), keys_of(run)
    seen = result_of(queue.decide(key["approved"], "approve"))
    queue.decide_and_apply(key["town"], "harmless-everywhere", "Varnak")
    texts = released_texts(run)
    assert {id: "Varnak" in text for id, text in texts.items()} == {
        "town": True,
        "town again": True,
        "surname": False,
        "approved": False,
    }
    assert texts["approved"] == seen


def test_an_unknown_label_never_reaches_the_log(run, key):
    queue = open_queue(str(run.root))
    with pytest.raises(UsageError, match="is not a label"):
        queue.decide(key["dog"], "mark", "Wuffel", "dog")
    assert queue.version() == 0
