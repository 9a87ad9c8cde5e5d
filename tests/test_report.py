import re

from pii_trace.report import write_report
from pii_trace.summary import Usage
from tests.release.runs import released_run, summary, unrelated


def report(run, result):
    write_report(run, result)
    return (run.root / "report.html").read_text()


def words_of(page):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL).split())


def test_the_report_charts_the_counts_and_holds_no_text_of_a_conversation(tmp_path):
    conversations = unrelated(30)
    run = released_run(tmp_path, conversations, annotators=("rules", "openai:gpt-6-luna"))
    counts = {
        "read": 40,
        "released": 30,
        "held": 8,
        "dropped": 2,
        "reasons": {"source_value": 8, "duplicate": 2},
        "agreement": {"private_email": 0.75},
        "tokens": {"openai:gpt-6-luna": Usage(calls=41, input_tokens=52000, output_tokens=900, cost=1.5)},
    }
    page = report(run, summary(audited=20, flagged=1, flag_rate_interval=(0.009, 0.236)).model_copy(update=counts))

    for expected in (
        "Read 40 100.0% Released 30 75.0% Held 8 20.0% Dropped 2 5.0%",
        "A form of a marked source value is still in the text. 8",
        "train 24 80.0%",
        "private_email 20 100.0%",
        "English 30 100.0%",
        "private_email 75.0%",
        "0.9% to 23.6%",
        "openai:gpt-6-luna 41 $1.50",
    ):
        assert expected in words_of(page)
    assert '<rect width="75.0%"' in page
    assert "example.com" not in page and conversations[0].turns[0].text[:20] not in page


def test_an_empty_run_has_a_report_and_foreign_text_stays_text(tmp_path):
    markup = "<script>alert(1)</script>"
    update = {"notes": [markup], "skipped_reasons": {markup: 1}, "tokens": {"openai:/home/ann/m": Usage(cost=None)}}
    page = report(released_run(tmp_path, []), summary().model_copy(update=update))
    assert "Nothing was released." in page and "LLM cost unknown" in words_of(page)
    assert "<script" not in page and "/home/ann" not in page
    assert not re.search(r"https?:|src=", page)
