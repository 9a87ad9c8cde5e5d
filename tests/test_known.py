import base64

import pytest

from pii_trace.distinctive import ValueFinder, distinctive_key
from pii_trace.files import write_lines
from pii_trace.outcomes import Audit, Finding
from pii_trace.records import Value
from pii_trace.refresh import refresh
from pii_trace.review.decisions import Decision, load_decisions
from tests.runs import outcomes_by_id, quick_run, text_of
from tests.support import chat


@pytest.mark.parametrize(
    ("marked", "elsewhere", "gone"),
    [
        ("«person:Petra Quandel»", "PETRA QUANDEL agreed", "QUANDEL"),
        ("«account:ZX81-Q44T»", "about zx81q44t again", "zx81q44t"),
        ("«phone:+49 30 5490 8812»", "see 03054908812 there", "54908812"),
        ("«secret:Tulip!Gravel92»", "it says Tulip!Gravel92 here", "Gravel92"),
        ("«address:14 Lindenweg, Oberhof»", "near 14 Lindenweg, Oberhof then", "Lindenweg"),
        ("«person:Okonkwo, Marisela»", "and Marisela\nOkonkwo agreed", "Okonkwo"),
        ("«person:Dr. Marisela J. Okonkwo»", "and Marisela Okonkwo agreed", "Okonkwo"),
        ("«secret:tr0ub;4dor,xq»", "it says tr0ub;4dor,xq here", "4dor"),
        ("«person:谭若溪»", "请转告谭若溪明天开会", "谭若溪"),
    ],
)
def test_a_value_marked_in_one_conversation_goes_from_all(tmp_path, marked, elsewhere, gone):
    run = quick_run(tmp_path, [chat(elsewhere, id="b"), chat(f"Note {marked}.", id="a")], run={"shard_size": 1})
    outcome = outcomes_by_id(run)["b"]
    assert outcome.status == "released"
    assert gone not in text_of(outcome)


def test_a_value_that_only_the_rescan_found_stays_known(tmp_path):
    run = quick_run(tmp_path, [chat("My account number is ZX81Q44T9.", id="a"), chat("Nice name: ZX81Q44T9", id="b")])
    first = outcomes_by_id(run)
    assert "ZX81Q44T9" not in text_of(first["a"]) + text_of(first["b"])
    for _ in range(2):
        refresh(run)
        assert outcomes_by_id(run) == first


def test_common_values_stay_in_other_conversations(tmp_path):
    other = "Ann counted 1234 sheep on 3 May 2020, and won 1500000. "
    other += "She is so young. The lion runs python 3 since 2024-01-15."
    marked = "«person:Ann», «secret:1234», «date:3 May 2020», "
    marked += "«account:1500000», «person:So Young», «person:Li On», "
    marked += "«other:python3», «account:20240115»"
    assert text_of(outcomes_by_id(quick_run(tmp_path, [chat(marked, id="a"), chat(other, id="b")]))["b"]) == other


@pytest.mark.parametrize(("name", "public"), [("Albert Einstein", True), ("Daniel Weber", False)])
def test_only_a_famous_name_that_is_marked_once_stays_elsewhere(tmp_path, name, public):
    others = [chat(f"Question {number} about {name}.", id=str(number)) for number in range(30)]
    run = quick_run(tmp_path, [chat(f"Who was «person:{name}»?", id="mistake"), *others])
    outcomes = outcomes_by_id(run)
    assert run.summary().released == 31
    assert name not in text_of(outcomes.pop("mistake"))
    assert {name in text_of(outcome) for outcome in outcomes.values()} == {public}


def test_the_labels_of_a_dropped_duplicate_count(tmp_path):
    run = quick_run(tmp_path, [chat("Tell Zorblat hello.", id="bare"), chat("Tell «person:Zorblat» hello.", id="twin")])
    assert (run.summary().released, run.summary().dropped) == (1, 1)
    assert "Zorblat" not in text_of(outcomes_by_id(run)["bare"])


def test_what_the_auditor_flags_goes_from_other_conversations(tmp_path):
    run = quick_run(tmp_path, [chat("So Zorblat Vint left.", id="a"), chat("Then Zorblat Vint came.", id="b")])
    flag = Finding("audit_flag", "Zorblat Vint", "private_person")
    write_lines(run.path(0, "audits"), [Audit(outcomes_by_id(run)["a"].key, (flag,))])
    refresh(run)
    flagged, other = outcomes_by_id(run).values()
    assert (flagged.status, other.status, "Zorblat" in text_of(other)) == ("held", "released", False)

    load_decisions(run).add(Decision(flagged.key, "regenerate", "tester"), if_version=0)
    refresh(run)
    flagged, other = outcomes_by_id(run).values()
    assert (flagged.status, other.status, "Zorblat" in text_of(other)) == ("held", "released", False)


def test_a_known_value_in_an_encoded_block_is_not_released(tmp_path):
    block = base64.b64encode(("Minutes. " * 20 + "Zorblat Vint left.").encode("utf-16-le")).decode()
    run = quick_run(tmp_path, [chat("Hi «person:Zorblat Vint».", id="a"), chat(f"Read {block}", id="b")])
    assert run.summary().reasons == {"encoded_value": 1}


def places(value, text):
    return [found[1:] for found in ValueFinder({distinctive_key(value): value}).find(text)]


def test_keys_match_whole_tokens_within_one_cell():
    account = Value("48201937", "account_number")
    assert places(account, "no. 4820-1937, 148201937 and 4820,1937 and 4820 | 1937") == [(4, 13)]


def test_a_phone_is_known_by_its_whole_national_number():
    phone = Value("+1 (269) 555-0177", "private_phone")
    assert places(phone, "269.555.0177, 0012695550177, 769-555-0177") == [(0, 12), (14, 27)]
