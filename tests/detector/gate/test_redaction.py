import subprocess

import pytest

from pii_trace.detector.gate import redact
from pii_trace.detector.gate.redaction import redact_bytes
from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.records import Detection, Span
from tests.llm.stand_in import StandIn
from tests.runs import COMMAND


def run(*arguments, given=b""):
    return subprocess.run([COMMAND, "redact", "--detector", "rules", *arguments], input=given, capture_output=True)


def test_all_but_the_identifiers_stays_byte_for_byte(tmp_path):
    layout = "\ufeffTo:\t{}  \r\n\r\ncafe\u0301 [EMAIL_1] \x1b[1m 😀 卡号是{}谢谢\r\u2028\x0c{}"
    source = layout.format("mira.olsted@post.test", "5425233430109903", "MIRA.OLSTED@POST.TEST").encode()
    (tmp_path / "letter.txt").write_bytes(source)
    for result in (run(given=source), run(tmp_path / "letter.txt")):
        assert (result.returncode, result.stdout) == (
            0,
            layout.format("[EMAIL_2]", "[ACCOUNT_1]", "[EMAIL_2]").encode(),
        )


def test_every_form_of_an_entity_gets_its_one_mask():
    def detect(conversations):
        return [Detection((Span(0, 0, 11, "private_person"), Span(0, 17, 27, "private_person")))]

    text = "Mira Olsted paid Teo Varnak. MIRA OLSTED, or Olsted, wants a refund."
    assert redact(text, detect) == "[PERSON_1] paid [PERSON_2]. [PERSON_1], or [PERSON_1], wants a refund."


def test_a_kept_label_is_left_alone():
    text = "mira@post.test, card 5425233430109903"
    assert redact(text, "rules", keep=["private_email"]) == "mira@post.test, card [ACCOUNT_1]"
    with pytest.raises(UsageError, match="'email' is not a label"):
        redact(text, "rules", keep=["email"])


@pytest.mark.parametrize(
    ("keep", "expected"),
    [("private_email", "[PERSON_1], mira.olsted@post.test"), ("private_person", "Mira Olsted, [EMAIL_1]")],
)
def test_a_kept_label_is_not_masked_as_a_form_of_another_value(keep, expected):
    def detect(conversations):
        return [Detection((Span(0, 0, 11, "private_person"), Span(0, 13, 34, "private_email")))]

    assert redact("Mira Olsted, mira.olsted@post.test", detect, keep=[keep]) == expected


@pytest.mark.parametrize("text", ["", "\n", "Nothing here.\n"])
def test_text_without_identifiers_is_unchanged(text):
    assert redact(text, "rules") == text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_other_encodings_are_refused(encoding):
    with pytest.raises(UsageError, match="not UTF-8"):
        redact_bytes("Zoë, zoe@post.test".encode(encoding), "rules")


def test_an_llm_on_a_server_of_your_own_can_be_the_detector():
    with StandIn(known={"Mira Olsted": "private_person"}) as server:
        assert redact("I am Mira Olsted.", "openai:small", base_url=server.url) == "I am [PERSON_1]."
    with pytest.raises(UsageError, match="is for an LLM"):
        redact("I am Mira Olsted.", "rules", base_url=server.url)


def test_nothing_comes_out_if_detection_fails_or_the_file_is_missing(tmp_path):
    with pytest.raises(PiiTraceError, match="Detection failed: timeout"):
        redact("mira@post.test", lambda conversations: [Detection(failure="timeout")])
    result = run(tmp_path / "absent.txt")
    assert (result.returncode, result.stdout) == (2, b"")
