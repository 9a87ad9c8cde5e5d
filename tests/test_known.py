import pytest

from pii_trace.distinctive import KeyFinder, distinctive_key
from pii_trace.records import Value
from pii_trace.refresh import refresh
from tests.runs import outcomes_by_id, quick_run, text_of
from tests.support import chat


@pytest.mark.parametrize(
    ("marked", "elsewhere", "gone"),
    [
        ("«person:Petra Quandel»", "PETRA QUANDEL agreed", "QUANDEL"),
        ("«account:ZX81-Q44T»", "about zx81q44t again", "zx81q44t"),
        ("«phone:+49 30 5490 8812»", "see 03054908812 there", "54908812"),
        ("«secret:Tulip!Gravel92»", "it says Tulip!Gravel92 here", "Gravel92"),
        ("«person:谭若溪»", "请转告谭若溪明天开会", "谭若溪"),
    ],
)
def test_a_value_marked_in_one_conversation_goes_from_all(tmp_path, marked, elsewhere, gone):
    run = quick_run(tmp_path, [chat(elsewhere, id="b"), chat(f"Note {marked}.", id="a")], run={"shard_size": 1})
    outcome = outcomes_by_id(run)["b"]
    assert (outcome.status, len(outcome.record.spans)) == ("released", 1)
    assert gone not in text_of(outcome)


def test_a_value_that_only_the_rescan_found_stays_known(tmp_path):
    run = quick_run(tmp_path, [chat("My account number is ZX81Q44T9.", id="a"), chat("Nice name: ZX81Q44T9", id="b")])
    first = outcomes_by_id(run)
    assert "ZX81Q44T9" not in text_of(first["a"]) + text_of(first["b"])
    for _ in range(2):
        refresh(run)
        assert outcomes_by_id(run) == first


def test_common_values_stay_in_other_conversations(tmp_path):
    other = "Ann counted 1234 sheep on 3 May 2020, and won 10000000."
    marked = "«person:Ann», «secret:1234», «date:3 May 2020», «account:10000000»"
    assert text_of(outcomes_by_id(quick_run(tmp_path, [chat(marked, id="a"), chat(other, id="b")]))["b"]) == other


@pytest.mark.parametrize(("name", "public"), [("Albert Einstein", True), ("Petra Quandel", False)])
def test_only_a_well_known_name_that_is_marked_once_stays_elsewhere(tmp_path, name, public):
    others = [chat(f"Question {number} about {name}.", id=str(number)) for number in range(30)]
    run = quick_run(tmp_path, [chat(f"Who was «person:{name}»?", id="mistake"), *others])
    outcomes = outcomes_by_id(run)
    assert run.summary().released == 31
    assert name not in text_of(outcomes.pop("mistake"))
    assert {name in text_of(outcome) for outcome in outcomes.values()} == {public}


def test_keys_match_whole_tokens_within_one_cell():
    finder = KeyFinder([distinctive_key(Value("48201937", "account_number"))])
    assert [found[1:] for found in finder.find("no. 4820-1937")] == [(4, 13)]
    assert not list(finder.find("148201937 and 4820,1937 and 4820 | 1937"))


def test_a_phone_is_known_by_its_whole_national_number():
    finder = KeyFinder([distinctive_key(Value("+1 (269) 555-0177", "private_phone"))])
    assert [found[1:] for found in finder.find("269.555.0177, 0012695550177, 769-555-0177")] == [(0, 12), (14, 27)]
