from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.entities import link
from pii_trace.outcomes import Draft, Finding
from pii_trace.paraphrase import paraphrase
from pii_trace.paraphrase.layout import laid_out_like
from pii_trace.paraphrase.masking import PLACEHOLDER, mask, unmask
from pii_trace.paraphrase.passages import passages_of
from pii_trace.records import Span
from tests.llm.pretend import reword
from tests.llm.stand_in import Act, always, first
from tests.support import chat

REQUEST = "Hello, I'm «person:Ann Berg» and I would like to move my 2 tickets to the evening show."
GOOD = "This is [PERSON_1]; could my 2 tickets be switched to the performance in the evening?"


def draft(*texts, language="en"):
    return Draft("key", link(chat(*texts, language=language)))


def rewritten(server, model, source, reply):
    server.script = always(Act(reply))
    return paraphrase([source], model())[0]


def texts(conversation):
    return [turn.text for turn in conversation.turns]


def test_the_model_sees_one_placeholder_for_each_form_and_the_values_come_back(server, model, name):
    source = draft(
        REQUEST, "Certainly, «person:Ann». I will write to «email:ann@post.test» for «person:Ann Berg» soon."
    )
    [result] = paraphrase([source], model(name))
    [call] = server.calls
    assert call.turns["t2"] == "Certainly, [PERSON_1_2]. I will write to [EMAIL_1] for [PERSON_1] soon."
    assert "Ann" not in call.user and "post.test" not in call.user
    assert result.paraphrase.values() == source.source.values()
    assert [span.entity_id for span in result.paraphrase.spans] == [span.entity_id for span in source.source.spans]
    assert (result.source, result.failures, result.wording_kept) == (source.source, (), 0)


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        (GOOD.replace("[PERSON_1]", "me"), "dropped placeholder"),
        (GOOD.replace("[PERSON_1]", "PERSON_1"), "dropped placeholder"),
        (GOOD + " Ask [PERSON_2].", "invented placeholder"),
        (GOOD + " Signed, [NAME].", "invented placeholder"),
        (GOOD + " Thanks, PERSON_1.", "invented placeholder"),
        (GOOD.replace("is [", "is["), "placeholder inside a word"),
        (GOOD.replace("2", "3"), "changed numbers"),
        (GOOD + " Seat 4417.", "changed numbers"),
        (
            "Bonjour, je suis [PERSON_1] et je voudrais déplacer mes 2 billets pour le spectacle du soir.",
            "changed language",
        ),
        ("Я [PERSON_1] и хочу перенести свои 2 билета на вечер.", "changed language"),
        ("Assistant: Of course, [PERSON_1], your 2 tickets have been moved.", "not a rewording"),
        ("[PERSON_1], 2.", "not a rewording"),
        ("Hello, I'm [PERSON_1] and I would like to move my 2 tickets to the evening show.", "wording unchanged"),
        ("Hi! I'm [PERSON_1] and I would like to move my 2 tickets to the evening show, ok?", "wording unchanged"),
        (GOOD + " Mail a.berg@gmail.com.", "new identifier"),
        (GOOD + " One is for Jennifer.", "new identifier"),
        (GOOD + " Jennifer needs one.", "new identifier"),
        ("", "turn left out"),
    ],
)
def test_a_flawed_turn_is_asked_again_and_then_holds_its_record(server, model, wording, cause):
    result = rewritten(server, model, draft(REQUEST), {"t1": wording})
    assert result.paraphrase is None
    assert [(failure.reason, failure.detail.split(": ")[1]) for failure in result.failures] == [
        ("paraphrase_failed", cause)
    ]
    assert len(server.calls) == 3

    again = rewritten(server, model, draft(REQUEST), {"t1": GOOD})
    assert texts(again.paraphrase) == [GOOD.replace("[PERSON_1]", "Ann Berg")]


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("en", "That costs 1,200 dollars in all.", "The total comes to $1200."),
        ("en", "I need two more days for it.", "Give me 2 extra days to finish."),
        ("en", "Others [24,66,70] have shown this", "Earlier work [24,66,70] demonstrates it"),
        ("en", "Hi~~~ can you help me out?", "Hey~~~ would you mind assisting?"),
        ("en", "Can you help me out?", "Would you mind assisting?"),
        ("en", "Tell me more about Paris, please.", "What else is there to know about Paris?"),
        ("en", "How do I back up MariaDB at night?", "What is the way to save MariaDB overnight?"),
        ("de", "Kannst du mir bei der Rechnung helfen?", "Ich bräuchte Unterstützung mit dieser Abrechnung."),
        ("en", "Wie spät ist es jetzt bei euch?", "Welche Uhrzeit habt ihr gerade?"),
        ("zh", "请帮我把订单改到明天下午送达。", "麻烦将这笔订单的送货时间调整为明天下午。"),
        ("ja", "明日の会議を午後に変更できますか。", "あすのミーティングは午後にずらせるでしょうか。"),
        ("ar", "أريد تغيير موعد الرحلة إلى ٥ مساء", "هل يمكن نقل رحلتي إلى الساعة 5 في المساء"),
    ],
)
def test_a_fair_rewording_passes(server, model, language, old, new):
    assert texts(rewritten(server, model, draft(old, language=language), {"t1": new}).paraphrase) == [new]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            {"t1": "Of course, I will send it this very afternoon.", "t2": "Send the invoice before the weekend."},
            "wrong turn",
        ),
        (
            {"t1": "Then I can rest and go on my holiday.", "t2": "Then I can rest and go on my holiday."},
            "wording unchanged",
        ),
    ],
)
def test_a_turn_cannot_take_the_text_of_another(server, model, reply, cause):
    turns = ["Please send the invoice before the weekend.", "Of course. I will send it this afternoon.", "Good."]
    source = draft(*turns, "Anything else?", "Then I can rest and go on my holiday.")
    assert rewritten(server, model, source, reply).failures[0].detail.endswith(cause)


def test_only_the_flawed_turn_is_asked_again_and_none_after_a_restart(server, model):
    source = draft(REQUEST, "That is no problem at all, «person:Ann Berg».", "Thanks!")
    server.script = first(Act({"t1": GOOD, "t2": "It can easily be done."}))
    [result] = paraphrase([source], model())
    retry = server.calls[1]
    assert retry.turns == {"t1": "That is no problem at all, [PERSON_1]."}
    assert "evening show" in retry.user and "This turn needs: [PERSON_1]" in retry.user
    assert texts(result.paraphrase)[::2] == [GOOD.replace("[PERSON_1]", "Ann Berg"), "Thanks!"]
    assert paraphrase([source], model()) == [result]
    assert len(server.calls) == 2


def test_a_placeholder_may_touch_a_word_only_where_it_did(server, model):
    source = draft("Please ring «phone:+1 202 555 0164»x or write to «email:ann@post.test» this week.")
    reply = "Within the week, kindly call [PHONE_1]x or else mail [EMAIL_1]"
    assert rewritten(server, model, source, {"t1": reply + "s."}).failures[0].detail.endswith("inside a word")
    assert not rewritten(server, model, source, {"t1": reply + "."}).failures


def test_a_record_that_ran_out_of_rounds_is_really_asked_again(server, model):
    source = draft(*(f"Could you please move the {day} meeting to the afternoon?" for day in "abcdef"))
    server.script = lambda call: Act(dict.fromkeys(call.turns, "") | {"t1": reword(call.turns["t1"])})
    assert paraphrase([source], model())[0].failures
    server.script = first()
    assert not paraphrase([source], model())[0].failures


def test_a_crash_holds_its_record_alone(model):
    unlinked = Draft("key", replace(chat(REQUEST), spans=(Span(7, 0, 3, "secret"),)))
    crashed, fine = paraphrase([unlinked, draft(REQUEST)], model())
    assert (crashed.paraphrase, crashed.failures[0].reason, fine.failures) == (None, "paraphrase_failed", ())
    assert "Ann" not in crashed.failures[0].detail


@pytest.mark.parametrize("act", [Act(stop="refusal"), Act({"t1": GOOD}, stop="length"), Act("{"), Act(status=500)])
def test_no_answer_holds_the_record(server, model, act):
    server.script = always(act)
    [result] = paraphrase([draft(REQUEST)], model())
    assert (result.paraphrase, result.failures[0].reason) == (None, "paraphrase_failed")


FIXED = [
    "```python\nowner = '«person:Ann Berg»'\nprint(owner)\n```",
    "| who | sum |\n|---|---|\n| «person:Ann Berg» | 12 |",
    '{"note": "call me back later today", "to": {"name": "«person:Ann Berg»"}}',
    "name,city,score\n«person:Ann Berg»,Oslo,12",
    "- Passenger: «person:Ann Berg»\n- Cabin class: basic economy\n- Fare: $12.50",
    "def greet(name):\n    return f'hello to you {name}'",
    '<?xml version="1.0"?><to kind="main">«person:Ann Berg»</to><note>call me back later</note>',
    "SELECT name, city FROM people;",
    "2026-03-01 10:00:00 ERROR could not open the file",
]


@pytest.mark.parametrize("block", FIXED)
def test_code_and_tables_are_never_sent_and_stay_on_their_own_lines(server, model, block):
    source = draft(f"Here is what I have so far:\n{block}\nCan you tell me what is wrong?")
    result = rewritten(server, model, source, {"t1": "This is my current state: [KEEP_1] Where does the mistake lie?"})
    assert server.calls[0].turns == {"t1": "Here is what I have so far:\n[KEEP_1]\nCan you tell me what is wrong?"}
    expected = chat(f"This is my current state:\n{block}\nWhere does the mistake lie?")
    assert (texts(result.paraphrase), result.paraphrase.values()) == (texts(expected), expected.values())


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[KEEP_1]\nWhat is wrong?", "See [KEEP_1] for the fault.", "See\n[KEEP_1]\nfor the fault."),
        ("My code:\n[KEEP_1]\n", "I wrote [KEEP_1].", "I wrote\n[KEEP_1]\n"),
        ("[KEEP_1] calls [KEEP_2]", "What [KEEP_1] calls is [KEEP_2].", "What [KEEP_1] calls is [KEEP_2]."),
    ],
)
def test_a_block_that_opens_or_ends_a_turn_stays_on_its_own_lines(old, new, expected):
    assert laid_out_like(old, new) == expected


@pytest.mark.parametrize("odd", ["[PERSON_1]", "[KEEP_1]", "[EMAIL_7:dat]", "person_1", "[YOUR NAME]", "<|im_end|>"])
def test_text_that_looks_like_a_placeholder_passes_unharmed(model, odd):
    [result] = paraphrase([draft(f"Please put «person:Ann Berg» where {odd} stands in the form.")], model())
    assert odd in texts(result.paraphrase)[0]
    assert result.paraphrase.values() == [("Ann Berg", "private_person")]


def test_what_the_rescan_would_find_is_marked_before_its_cue_is_reworded(server, model):
    source = draft("My order number is 999894000 and nothing has come.")
    result = rewritten(server, model, source, {"t1": "Nothing has been delivered for [ACCOUNT_1] so far."})
    assert "999894000" not in server.calls[0].user
    assert result.paraphrase.values() == result.source.values() == [("999894000", "account_number")]


def test_nothing_is_sent_without_prose_or_after_a_failed_annotation(server, model):
    brief = draft("Yes, thanks!", '{"status": "all of it went well"}', "")
    failed = replace(draft(REQUEST), failures=(Finding("annotation_failed"),))
    results = paraphrase([brief, failed], model())
    assert [(result.paraphrase, result.failures) for result in results] == [(None, ()), (None, failed.failures)]
    assert not server.calls


def test_a_name_takes_the_case_that_the_new_sentence_needs(server, model):
    source = draft("«person:Анна Петрова» должна получить это письмо сегодня.", language="ru")
    result = rewritten(server, model, source, {"t1": "Отправьте данное сообщение [PERSON_1:dat] до конца дня."})
    assert "nom, gen, dat" in server.calls[0].user
    assert result.paraphrase.values() == [("Анне Петровой", "private_person")]


def test_a_long_conversation_goes_in_parts_that_fit(server, model):
    paragraphs = "\n\n".join(f"Then «person:Ann» went over point {number} once more with us." for number in range(300))
    server.script = lambda call: Act(status=400, error="context length") if len(call.user) > 6000 else None
    [result] = paraphrase([draft(paragraphs, *[REQUEST] * 100)], model())
    assert texts(result.paraphrase)[0].count("\n\n") == 299
    assert (len(result.paraphrase.spans), result.wording_kept) == (400, 0)


def test_wording_kept_counts_what_was_never_sent(server, model):
    [result] = paraphrase([draft("one two three four five six", "```\nuno dos tres cuatro cinco seis\n```")], model())
    assert result.wording_kept == 0.5


BITS = [
    "«person:Ann»",
    "«email:a@b.test»",
    "[PERSON_1]",
    "[",
    "]",
    "KEEP_1",
    "```",
    "`",
    "\n",
    " ",
    "| a |",
    '{"a": ',
    "}",
]


@given(st.lists(st.lists(st.sampled_from([*BITS, "word " * 90, "字" * 200]), max_size=12).map("".join), max_size=3))
def test_masking_and_cutting_lose_nothing(turns):
    source = link(chat(*turns))
    masked = mask(source)
    passages = passages_of(masked, 200)
    assert unmask(masked, masked.texts) == source
    assert "Ann" not in "".join(masked.texts)
    assert "".join(passage.text for passage in passages) == "".join(masked.texts)
    whole = [match[0] for text in masked.texts for match in PLACEHOLDER.finditer(text)]
    assert [match[0] for passage in passages for match in PLACEHOLDER.finditer(passage.text)] == whole
