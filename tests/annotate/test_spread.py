from dataclasses import replace

import pytest

from pii_trace.annotate.spread import spread
from pii_trace.records import Span, Value
from tests.forms.marks import marked
from tests.support import chat


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm «person:Davin» «person:Rusk»", ["Davin Rusk"]),
        ("I'm «person:Davin» Rusk. Mr Rusk, that is.", ["Davin Rusk", "Rusk"]),
        ("I am Will «person:Hathersage»", ["Will Hathersage"]),
        ("«person:john» JOHN", ["john", "JOHN"]),
        ("Add «person:Jon Sarre» Monday", ["Jon Sarre"]),
        ("«person:Ilka Brenn» «person:Jon Sarre»", ["Ilka Brenn", "Jon Sarre"]),
        ("my name is «person:tav»ish", ["tavish"]),
        ("cc «email:ana@a.test bo@b.test cy@c.test»", ["ana@a.test", "bo@b.test", "cy@c.test"]),
        ('{"name":«person: "Ilka Brenn",» "n": 1}', ["Ilka Brenn"]),
        ("call «phone:(202) 555-0147.»", ["(202) 555-0147"]),
        ('use «secret:"hunter2!"» now', ["hunter2!"]),
        ("«person:ilka».brenn@post.test and Brenn", ["ilka.brenn@post.test", "Brenn"]),
        ("C:\\Users\\«person:nina»\\notes", ["nina"]),
        ("«person:Илка Бренн» (Ylka Brenne) и (Google)", ["Илка Бренн", "Ylka Brenne"]),
        ("nothing«person:, »here", []),
    ],
)
def test_edges(text, expected):
    assert marked(text) == expected


def test_the_reading_of_a_japanese_name_goes_with_it():
    assert marked("«person:山田 花子»（やまだ はなこ）", language="ja") == ["山田 花子", "やまだ はなこ"]


def test_a_surname_with_particles_goes_with_its_given_name():
    assert marked("«person:Ilka» van 't Hof, «person:Jon» van Londen", language="nl") == ["Ilka van 't Hof", "Jon"]


def test_one_stretch_with_two_labels_is_one_span():
    conversation = chat("Ref «phone:2025550147», please check")
    both = replace(conversation, spans=(*conversation.spans, Span(0, 4, 14, "account_number")))
    assert spread(both).spans == conversation.spans


def test_the_longest_of_overlapping_marks_gives_the_label():
    spans = (Span(0, 0, 8, "private_person"), Span(0, 3, 21, "private_address"))
    assert spread(replace(chat("c/o Berg, 12 Elm Road"), spans=spans)).spans == (Span(0, 0, 21, "private_address"),)


def test_a_value_is_found_in_earlier_turns_and_after_long_filler():
    assert marked("Lindqvar?", "filler " * 5000 + "I'm «person:Yara Lindqvar»") == ["Lindqvar", "Yara Lindqvar"]


def test_extra_values_are_spread_too():
    assert spread(chat("ask Ms Brenn"), [Value("Ilka Brenn", "private_person")]).spans == (
        Span(0, 7, 12, "private_person"),
    )


def test_spreading_again_changes_nothing():
    once = spread(chat("«person:Will Berg» will see Will; the Bergs, wberg@x.test, will_berg_12, W. Berg"))
    assert spread(once) == once
