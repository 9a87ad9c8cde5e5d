import csv
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

from pii_trace.errors import UsageError
from tests.readers.support import Reading, jsonl, openai

CLEAN = "chat_id,role,text\n1,user,Hi\n1,assistant,Hello\n"
SAID = [["user: Hi", "assistant: Hello"]]


def ordered(*cells):
    return "chat_id;role;text;turn\n" + "".join(f"1;user;{index};{cell}\n" for index, cell in enumerate(cells))


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", ", ")),
        "Support chats, March\nConversations,2\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("chat_id,role,text", '"Chat ID", ROLE ,Text'),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("1,assistant", "\ufeffchat_id,role,text\n1,assistant"),
        CLEAN.replace("user", " Customer:").replace("assistant", "ＢＯＴ"),
        ",messages,chat_id,role,text\n0,,1,user,Hi\n1,,1,assistant,Hello\n",
        jsonl({"chat_id": 1, "role": "user", "text": "Hi"}, {"chat_id": 1, "role": "ai", "text": "Hello"}),
        'id,messages\n1,"' + str(openai("Hi", "Hello")["messages"]).replace("'", '""') + '"\n',
    ],
)
def test_a_table_as_people_save_it(reading, content):
    found = reading(content)
    assert (found.said, found.tally.skipped) == (SAID, {})


def table(texts, delimiter, quoting=None):
    """A row for each text; without `quoting`, joined as scripts and databases do."""
    rows = [["chat_id", "role", "text"], *(["1", "user", text] for text in texts)]
    if quoting is None:
        return "".join(delimiter.join(row) + "\n" for row in rows)
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, quoting=quoting).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("delimiter", "\t|")
@pytest.mark.parametrize(
    "texts",
    [
        ['"Hello', "Which size?", 'The 5"'],
        ['"Hello" is what she said', "Bye"],
        ['"Yes"', '"Never closed', "Bye"],
        ["Hi", '"Last'],
        ['"', '"'],
    ],
)
def test_a_raw_table_keeps_its_quotation_marks_and_its_rows(reading, delimiter, texts):
    found = reading(table(texts, delimiter))
    assert (found.said, found.tally.skipped) == ([[f"user: {text}" for text in texts]], {})


def test_a_broken_row_does_not_hide_that_a_table_is_raw(reading):
    found = reading(table(['"Hello\nthere', "Which size?", 'The 5"'], "\t"))
    assert found.said == [['user: "Hello', "user: Which size?", 'user: The 5"']]
    assert found.tally.skipped == {"malformed": 1}


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Hello', 'The 5"'],
        ['"Hello" she said'],
        ["Dear Ola\n\nThanks_Ann_Oslo", "a_b"],
        ["Two\nlines", "My log:\n2_bot_Hi"],
    ],
)
def test_a_quoted_table_keeps_its_cells_whole(reading, delimiter, quoting, texts):
    texts = [text.replace("_", delimiter) for text in texts]
    assert reading(table(texts, delimiter, quoting)).said == [[f"user: {text}" for text in texts]]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_quoted_delimiter_before_an_empty_column(reading, delimiter):
    content = 'chat_id,role,text,rating\n1,user,"Hi, Ola",\n1,user,Bye,\n'.replace(",", delimiter)
    assert reading(content).said == [[f"user: Hi{delimiter} Ola", "user: Bye"]]


def test_indented_json_in_a_quoted_cell(reading):
    messages = json.dumps(openai("Hi", "Hello")["messages"], indent=2).replace('"', '""')
    assert reading(f'id,messages\n1,"{messages}"\n').said == SAID


def test_a_quote_that_could_join_rows_or_hide_a_cut_is_refused(reading):
    with pytest.raises(UsageError, match=r"line 2: .*rows could run together"):
        reading(table(['"Hello', 'The 5"'], ","))
    for cut in ('1\tuser\t"Dear', '1\tuser\t"Dear\nOla\n'):
        with pytest.raises(UsageError, match="cut short"):
            reading(table(["Hi"], "\t") + cut)


def test_a_data_frame_s_missing_value_is_not_the_word_nan(reading):
    row = {"chat_id": 1, "role": "user", "text": "Hi"}
    found = reading(jsonl(row, row | {"text": float("nan")}, row | {"chat_id": float("nan")}))
    assert (found.said, found.tally.skipped) == ([["user: Hi"]], {"malformed": 1})


def test_bytes_are_not_taken_for_text(tmp_path):
    rows = {"chat_id": [1], "role": ["user"], "text": ["Zoë".encode()]}
    pyarrow.parquet.write_table(pyarrow.table(rows), tmp_path / "rows.parquet")
    with pytest.raises(UsageError, match="not text"):
        Reading(tmp_path / "rows.parquet")


def test_rows_in_parquet(tmp_path):
    rows = {"thread_id": [1, 1], "sender": ["bot", "human"], "body": ["Hello", "Hi"], "index": [10.0, 9.5]}
    pyarrow.parquet.write_table(pyarrow.table(rows), tmp_path / "rows.parquet")
    assert Reading(tmp_path / "rows.parquet").said == SAID


def test_columns_and_roles_can_be_named(reading):
    content = "Ticket;Wer;Inhalt;Nr\n1;Beraterin;Hello;2\n1;Kunde;Hi;1\n"
    columns = {"conversation_column": "ticket", "role_column": "wer", "text_column": "inhalt", "order_column": "nr"}
    with pytest.raises(UsageError, match="--text-column"):
        reading(content)
    with pytest.raises(UsageError, match=r"line 2: unknown role.*--user-role"):
        reading(content, **columns)
    assert reading(content, **columns, user_roles=["kunde"], assistant_roles=["Beraterin"]).said == SAID
    assert reading("role,text\nuser,Hi\nbot,Hello\n", conversation_column="none").said == SAID


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("role,text\nuser,Hi\n", {}, "no conversation column"),
        (CLEAN, {"order_column": "when"}, r'no order column \("when"\)'),
        (CLEAN, {"text_column": "txt"}, r'no text column \("txt"\)'),
        ("chat_id,role,text,body\n1,user,a,b\n", {}, "--text-column"),
        ("chat_id,role,role,text\n1,user,bot,b\n", {}, "two columns"),
        (CLEAN + '1,user,"cut he', {}, "line 4.*cut short"),
        ("chat_id,role,text\n", {}, "empty"),
        ("chat_id,role,text\n1,user,Zoë\n".encode("cp1252"), {}, "not UTF-8"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (CLEAN.encode("utf-16-le"), {}, "not UTF-8"),
        (ordered("01/02/2026", "02/01/2026"), {}, "--date-order"),
        (ordered("1,200", "999"), {}, "two ways"),
        (ordered("2", "n/a"), {}, "line 3: .*--order-column none"),
        (ordered("2", "", "1"), {}, "line 3: .*blank"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(reading, content, options, cause):
    with pytest.raises(UsageError, match=cause):
        reading(content, **options)


@pytest.mark.parametrize(
    ("cells", "options", "order"),
    [
        (["10", "9", "9"], {}, "120"),
        (["1,5", "1,25"], {}, "10"),
        (["1785000000000000002", "1785000000000000001"], {}, "10"),
        (["1", "", "2"], {}, "012"),
        (["2026-03-01T09:00:00Z", "2026-03-01T10:00:00+02:00"], {}, "10"),
        (["1/2/2026 1:00 PM", "1/2/2026 9:00 AM"], {}, "10"),
        (["01.02.2026", "31.01.2026", "02.01.2026"], {}, "210"),
        (["01/02/2026", "02/01/2026"], {"date_order": "day-first"}, "10"),
        (["01/02/2026", "02/01/2026"], {"date_order": "month-first"}, "01"),
        (["13.03.2026, 9:00 +0100", "13.03.2026, 9:30 +0200", "12.03.2026, 23:00 +0100"], {}, "210"),
        (["2026-03-01 09:00:00 UTC", "2026-03-01 08:00:00 UTC"], {}, "10"),
        (["Apr 2, 2026", "3 March 2026"], {}, "10"),
        (["2", "n/a", "1"], {"order_column": "none"}, "012"),
    ],
)
def test_order(reading, cells, options, order):
    assert reading(ordered(*cells), **options).said == [[f"user: {index}" for index in order]]


def test_bad_rows_are_counted_with_their_lines(reading):
    found = reading(CLEAN + '2,user,"two\nlines"\n2,user\n2,Ola Brek,Hi\n,user,Hi\n2,user,Hi, Ola\n')
    assert found.said == [*SAID, ["user: two\nlines"]]
    assert [position.split(", ")[1][:6] for position in found.tally.positions] == [f"line {n}" for n in (6, 7, 8, 9)]
    assert "Ola" not in str(found.tally)


def test_a_cell_may_be_very_long(reading):
    assert reading(f'chat_id,role,text\n1,user,"{"x" * 3_000_000}"\n').said == [["user: " + "x" * 3_000_000]]


def test_the_same_id_in_two_tables_is_two_conversations_in_one_group(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    found = Reading(tmp_path / "a.csv", tmp_path / "a.csv")
    assert found.said == SAID * 2
    assert [each.group for each in found.conversations] == ["1", "1"]
