import base64
import json
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.detector.gate import Gate, KeptLocalError, Policy
from pii_trace.detector.gate.masks import MASK
from pii_trace.errors import UsageError
from pii_trace.records import Detection, Span

EMAIL, CARD = "mira.olsted@post.test", "5425 2334 3010 9903"


def finding(sensitive=None, **values):
    """A detector that marks only the first occurrence of each value, as a real one may miss the repeats."""

    def detect(conversations):
        [conversation] = conversations
        detect.read.append(sum(len(turn.text) for turn in conversation.turns))
        spans = []
        for index, turn in enumerate(conversation.turns):
            for text in [text for text in unseen if text in turn.text]:
                spans.append(Span(index, turn.text.index(text), turn.text.index(text) + len(text), unseen.pop(text)))
        return [Detection(tuple(spans), sensitive)]

    detect.read, unseen = [], {text: label for label, texts in values.items() for text in texts}
    return detect


def people(*names, **options):
    return Gate(detector=finding(private_person=names), language="en", **options)


def talk(*texts):
    return [{"role": "assistant" if index % 2 else "user", "content": text} for index, text in enumerate(texts)]


def sent(gate, *texts):
    return [message["content"] for message in gate.protect(talk(*texts))]


def call(arguments):
    function = {"name": "book", "arguments": arguments}
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "call_1", "type": "function", "function": function}],
    }


def test_masks_hold_over_a_growing_conversation_and_cover_other_forms():
    gate = people("Ilka Brenn", "Jon Sarre")
    assert sent(gate, "I'm Ilka Brenn.") == ["I'm [PERSON_1]."]
    later = sent(gate, "I'm Ilka Brenn.", "Hello.", "Now add Jon Sarre, keep Ilka Brenn. Sign it ILKA BRENN, or Ilka.")
    assert later[2] == "Now add [PERSON_2], keep [PERSON_1]. Sign it [PERSON_1.2], or [PERSON_1.3]."
    assert gate.restore("[PERSON_1.3] and [PERSON_2], not [PERSON_9]") == "Ilka and Jon Sarre, not [PERSON_9]"
    assert sent(gate, "Only Jon Sarre now.") == ["Only [PERSON_2] now."]


def test_a_value_that_is_recognised_late_is_masked_in_earlier_turns_too():
    gate = people("Ilka Brenn", "Tavish Orrel")
    first = "Ilka Brenn here, about Orrel. " + "Some more. " * 40
    assert "Orrel" in sent(gate, first)[0]
    assert "Orrel" not in "".join(sent(gate, first, "Who?", "My friend Tavish Orrel."))


def test_a_new_turn_costs_the_detector_only_that_turn_and_a_little_context():
    detector = finding(private_person=["Ilka Brenn"])
    gate, texts = Gate(detector=detector), []
    for number in range(20):
        texts.append(f"Ilka Brenn, part {number:02}. ".ljust(1000, "."))
        assert "Brenn" not in "".join(sent(gate, *texts))
    sent(gate, *texts)
    assert detector.read == [1000] + [1300] * 19


def test_the_question_before_an_answer_is_its_context():
    def detect(conversations):
        turns = conversations[0].turns
        answers = [index for index in range(1, len(turns)) if turns[index - 1].text.endswith("PIN?")]
        return [Detection(tuple(Span(index, 0, 4, "secret") for index in answers))]

    gate = Gate(detector=detect)
    sent(gate, "I am locked out.", "What is your PIN?")
    assert sent(gate, "I am locked out.", "What is your PIN?", "4821")[2] == "[SECRET_1]"


@pytest.mark.parametrize("kept", ["restored", "as the model wrote it", "as it was sent"])
def test_a_reply_goes_back_with_the_masks_that_the_model_wrote(kept):
    gate, reply = people("Li"), "The [PERSON_1]s are x[PERSON_1]x."
    [masked] = sent(gate, "I am Li.")
    history = (masked if kept == "as it was sent" else "I am Li.", gate.restore(reply) if kept == "restored" else reply)
    assert sent(gate, *history, "Thanks.") == ["I am [PERSON_1].", reply, "Thanks."]


def test_text_that_looks_like_a_mask_is_unharmed():
    gate = people("Ilka Brenn", "PERSON_1")
    first = "The form says [PERSON_1]. I'm Ilka Brenn."
    assert sent(gate, first) == ["The form says [PERSON_1]. I'm [PERSON_2]."]
    later = sent(gate, first, "Fine.", "Ilka Brenn is not [PERSON_2].")[2]
    assert later == "[PERSON_2] is not [TEXT_1]."
    assert gate.restore(f"{later} [PERSON_1]") == "Ilka Brenn is not [PERSON_2]. [PERSON_1]"


PIECES = [
    "Ilka Brenn",
    "ILKA",
    " ",
    "\n",
    '"',
    "\\",
    "[",
    "]",
    "[PERSON_1]",
    "[PERSON_1.2]",
    "[TEXT_1]",
    "好",
    "{",
    "1",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), min_size=1, max_size=3), st.integers(1, 9))
def test_restoring_undoes_masking_however_the_stream_is_cut(texts, size):
    gate, messages = people("Ilka Brenn"), []
    for text in ["I am Ilka Brenn.", *texts]:
        messages.append({"role": "user", "content": f"> {text}"})
        masked = gate.protect(messages)[-1]["content"]
        pieces = [masked[start : start + size] for start in range(0, len(masked), size)]
        assert gate.restore(masked) == "".join(gate.restore_stream([None, *pieces])) == f"> {text}"


def test_a_stream_is_held_back_only_for_the_beginning_of_a_mask():
    gate = people("Ilka Brenn")
    sent(gate, "Ilka Brenn")
    pieces = ["See [the", " form], [PER", "SON_1", "]. [A"]
    assert list(gate.restore_stream(pieces)) == ["See [the", " form], ", "Ilka Brenn. ", "[A"]


def test_parts_tool_calls_and_names_are_masked_and_json_stays_valid():
    detector = finding(private_person=["José Varnak"], secret=['p"w\\d 77'], account_number=["90817263"])
    arguments = json.dumps({"who": "For\nJosé Varnak", "password": 'p"w\\d 77', "ids": [90817263, 1.5], "ok": "é"})
    messages = [
        {"role": "user", "name": "jvarnak", "content": [{"type": "text", "text": "I am José Varnak."}]},
        call(arguments),
        {"role": "tool", "tool_call_id": "call_1", "content": '{"José Varnak":  {"id": 90817263}}'},
    ]
    gate, before = Gate(detector=detector), deepcopy(messages)
    masked = '{"who": "For\\n[PERSON_1]", "password": "[SECRET_1]", "ids": ["[ACCOUNT_1]", 1.5], "ok": "\\u00e9"}'
    assert gate.protect(messages) == [
        {"role": "user", "name": "speaker_1", "content": [{"type": "text", "text": "I am [PERSON_1]."}]},
        call(masked),
        {"role": "tool", "tool_call_id": "call_1", "content": '{"[PERSON_1]":  {"id": "[ACCOUNT_1]"}}'},
    ]
    assert messages == before
    restored = gate.restore(call(masked))["tool_calls"][0]["function"]["arguments"]
    assert json.loads(restored) == json.loads(arguments) | {"ids": ["90817263", 1.5]}
    assert "".join(gate.restore_stream(masked, as_json=True)) == restored


def in_parts(*texts):
    return [{"role": "user", "content": [{"type": "text", "text": text} for text in texts]}]


def sent_parts(gate, *texts):
    return [part["text"] for part in gate.protect(in_parts(*texts))[0]["content"]]


@pytest.mark.parametrize("value", [EMAIL, CARD, base64.b64encode(f"Write to {EMAIL}".encode()).decode()])
@pytest.mark.parametrize("size", [1, 3, 11, 17])
def test_a_value_that_is_split_over_parts_is_masked(value, size):
    gate, text = Gate(detector="rules", language="en"), f"Use {value} now"
    masked = sent_parts(gate, *(text[start : start + size] for start in range(0, len(text), size)))
    assert MASK.sub("", "".join(masked)).split() == ["Use", "now"]
    assert gate.restore("".join(masked)) == text


def test_a_split_value_follows_the_policy_and_is_known_afterwards():
    assert Gate(Policy(default="keep_local"), "rules").check(in_parts(CARD[:7], "", CARD[7:])).action == "keep_local"
    gate = people("Ilka Brenn")
    assert sent_parts(gate, "I am Ilka Br", "enn.") == ["I am [PERSON_1]", "[PERSON_2]."]
    assert "Brenn" not in sent(gate, "Ask Brenn.")[0]
    assert "nn" not in "".join(sent_parts(gate, '{"a": "\\u00e9"}', " Bre", "nn too"))


def test_parts_are_read_apart_too_and_never_again():
    detector = finding(account_number=["90817263"])
    gate = Gate(detector=detector)
    for _ in range(2):
        assert sent_parts(gate, "Order 12", "90817263", "4 days") == ["Order 12", "[ACCOUNT_1]", "4 days"]
    assert len(detector.read) == 1


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "https://photos.test/me.png"}}]}],
        [{"role": "user", "content": [{"type": "input_audio", "input_audio": {"data": "AAAA"}}]}],
        [{"role": "user", "content": [{"type": "file", "file": {"file_id": "file-1"}}]}],
        [{"role": "user", "content": "Hi", "metadata": {"email": EMAIL}}],
        [{"role": "user", "content": "Hi", EMAIL: "x"}],
        [{"role": "user", "content": "Hi", EMAIL: None}],
        [{"role": "user", "content": {"name": "Olsted", "id": 90817263}}],
        [{"role": "user", "content": EMAIL.encode()}],
        [{"role": "user", "content": 5425233430109903}],
        [{"role": "tool", "content": "Done", "tool_call_id": EMAIL}],
        [{"role": EMAIL, "content": "Hi"}],
        [call({"name": "Olsted"})],
        [EMAIL],
        EMAIL,
        None,
    ],
)
def test_what_cannot_be_checked_does_not_pass(messages):
    with pytest.raises(KeptLocalError) as raised:
        people().protect(messages)
    assert raised.value.verdict.messages is None
    assert "olsted" not in str(raised.value).lower()


def test_encoded_identifiers_and_files_are_masked_whole():
    def encode(content):
        return base64.b64encode(content).decode()

    harmless = encode(b"Nothing to see in this one.")
    text = f"{encode(encode(f'Write to {EMAIL} today'.encode()).encode())} {encode(b'%PDF-1.7' + bytes(99))} {harmless}"
    assert sent(Gate(detector=finding(private_email=[EMAIL])), text) == [f"[EMAIL_1] [OTHER_1] {harmless}"]


def test_a_large_embedded_file_is_one_mask():
    text = "data:application/pdf;base64," + base64.b64encode(b"%PDF-1.7" + Random(0).randbytes(400_000)).decode()
    gate = people()
    assert sent(gate, text) == ["data:application/pdf;base64,[OTHER_1]"]
    assert gate.restore(sent(gate, text)[0]) == text


def test_the_detector_is_spared_an_embedded_file():
    read, file = [], base64.b64encode(b"%PDF-1.7" + bytes(99)).decode()
    gate = Gate(detector=lambda conversations: read.extend(conversations[0].turns) or [Detection()])
    assert sent(gate, f"See {file} now") == ["See [OTHER_1] now"]
    assert read[0].text.split() == ["See", "now"]


def test_the_line_after_an_embedded_file_is_read_whole():
    file = base64.b64encode(b"%PDF-1.7" + bytes(100)).decode()  # no "=" shows where it ends
    assert "hunter2xyz" not in sent(Gate(detector="rules"), f"{file}\nPassword: hunter2xyz")[0]


def test_an_embedded_file_gets_the_strictest_action_of_the_policy():
    gate = people(policy=Policy(default="allow", labels={"secret": "keep_local"}))
    assert gate.check(talk(base64.b64encode(b"%PDF-1.7" + bytes(99)).decode())).action == "keep_local"


def crash(conversations):
    raise ValueError(conversations[0].turns[0].text)


@pytest.mark.parametrize(
    "broken",
    [
        crash,
        lambda conversations: [],
        lambda conversations: [Detection(failure="refusal")],
        lambda conversations: [Detection((Span(0, 0, 999, "secret"),))],
        lambda conversations: [Detection((Span(7, 0, 1, "secret"),))],
    ],
)
def test_if_detection_fails_nothing_passes_and_the_next_call_scans_again(broken):
    detectors = iter([broken, finding(private_email=[EMAIL])])
    gate = Gate(detector=lambda conversations: next(detectors)(conversations))
    verdict = gate.check(talk(EMAIL))
    assert (verdict.action, verdict.messages) == ("keep_local", None)
    assert "Detection failed" in verdict.reason and "olsted" not in verdict.reason
    assert sent(gate, EMAIL) == ["[EMAIL_1]"]


def test_the_strictest_action_of_any_label_wins():
    gate = Gate(Policy(labels={"private_email": "allow", "account_number": "keep_local"}), "rules")
    assert gate.check(talk(f"Write to {EMAIL}.")).action == "allow"
    assert gate.check(talk(f"Write to {EMAIL}, or call my mobile, +49 151 23456789.")).action == "mask"
    verdict = gate.check(talk(f"My card is {CARD}, my mobile +49 151 23456789."))
    assert (verdict.action, verdict.messages, verdict.values) == ("keep_local", None, ((CARD, "account_number"),))
    assert "5425" not in repr(verdict)


@pytest.mark.parametrize(
    ("labels", "action"), [({"private_url": "allow"}, "mask"), ({"secret": "keep_local"}, "keep_local")]
)
def test_a_value_inside_another_keeps_its_own_policy(labels, action):
    url = "https://files.test/get?key=k7Qx9vTb2"
    verdict = Gate(Policy(labels=labels), finding(private_url=[url], secret=["k7Qx9vTb2"])).check(talk(url))
    assert verdict.action == action
    assert "k7Qx9vTb2" not in str(verdict.messages)


def test_an_allowed_url_with_a_name_in_it_does_not_carry_a_secret_out():
    detector = finding(private_person=["Ilka Brenn"], secret=["k7Qx9vTb2"])
    gate, url = Gate(Policy(labels={"private_url": "allow"}), detector), "https://files.test/ilka.brenn/get?key="
    masked = sent(gate, f"I'm Ilka Brenn: {url}k7Qx9vTb2", f"So {url}k7Qx9vTb2")
    assert masked == [f"I'm [PERSON_1]: {url}[SECRET_1]", f"So {url}[SECRET_1]"]


@pytest.mark.parametrize(("answer", "expected"), [(True, "I am Ilka Brenn."), ("mask", "I am [PERSON_1].")])
def test_an_approval_is_asked_for_once(answer, expected):
    asked = []
    gate = people(
        "Ilka Brenn", policy=Policy(default="ask"), ask=lambda verdict: asked.append(verdict.values) or answer
    )
    assert sent(gate, "I am Ilka Brenn.") == [expected]
    assert sent(gate, "I am Ilka Brenn.", "Yes?", "I am Ilka Brenn.")[2] == expected
    assert asked == [(("Ilka Brenn", "private_person"),)]


@pytest.mark.parametrize("ask", [None, lambda verdict: False, lambda verdict: None, lambda verdict: "no"])
def test_without_a_clear_yes_the_messages_stay(ask):
    gate = people("Ilka Brenn", policy=Policy(default="ask"), ask=ask)
    with pytest.raises(KeptLocalError, match="needs approval for private_person") as raised:
        sent(gate, "I am Ilka Brenn.")
    gate.answer(raised.value.verdict, True)
    assert sent(gate, "I am Ilka Brenn.") == ["I am Ilka Brenn."]


@pytest.mark.parametrize(("judged", "action"), [(True, "keep_local"), (None, "keep_local"), (False, "allow")])
def test_a_sensitive_subject_stays_local_and_so_does_one_that_was_not_judged(judged, action):
    assert Gate(Policy(sensitive="keep_local"), finding(judged)).check(talk("About my diagnosis")).action == action


def test_approving_the_subject_still_masks_the_identifiers():
    detector = finding(True, private_person=["Ilka Brenn"])
    gate = Gate(Policy(sensitive="ask"), detector, ask=lambda verdict: verdict.sensitive)
    assert sent(gate, "Ilka Brenn has asthma.") == ["[PERSON_1] has asthma."]


def test_a_detector_that_finds_nothing_by_design_is_refused():
    with pytest.raises(UsageError, match="would mask nothing"):
        Gate(detector="labels")


@pytest.mark.parametrize(
    ("name", "text", "masked"),
    [
        ("mira_olsted", "Sign it mira_olsted.", True),
        ("Mira Olsted", "Olsted here.", True),
        ("Olsted", "Olsted here.", True),
        ("user_48213377", "Look up user_48213377.", True),
        ("customer", "A customer wrote.", False),
        ("user_2", "The user wrote 2 lines.", False),
    ],
)
def test_a_speaker_s_name_is_masked_in_the_text_too(name, text, masked):
    [sent] = people().protect([{"role": "user", "name": name, "content": text}])
    assert sent["name"] == "speaker_1"
    assert "[PERSON_1]" in sent["content"] if masked else sent["content"] == text
