from dataclasses import replace

import pytest

from pii_trace.entities import forms_agree, link
from tests.forms.marks import linked
from tests.support import chat


@pytest.mark.parametrize(
    ("language", "text", "numbers"),
    [
        ("en", "«person:Mira Olsted» paid «person:Teo Varnak». Mira Olsted wants a refund.", [1, 2, 1]),
        ("en", "«person:Nerea Solvik», later NEREA SOLVIK and nerea solvik", [1, 1, 1]),
        ("en", "Berg wrote. «person:Anna Berg», «person:Jon Berg», J. Berg, Anna", [1, 1, 2, 2, 1]),
        ("ru", "«person:Иван Цуканов» и «person:Анна Цуканова»: Цукановой, Цукановым", [1, 2, 2, 1]),
        ("en", '{"first_name": "«person:Ilka»", "last_name": "«person:Brenn»"}, «person:Jon» and Ilka', [1, 1, 2, 1]),
        ("en", "«person:Olivia»,«person:Gonzalez»\n«person:Olga»,«person:Peter»", [1, 1, 2, 3]),
        ("zh", "«person:张伟»和«person:章薇»", [1, 2]),
        ("en", "«email:Ann@post.test», ann%40post.test, ann at post dot test, «email:bo@post.test»", [1, 1, 1, 2]),
    ],
)
def test_links(language, text, numbers):
    assert [int(span.entity_id.split("_")[1]) for span in linked(text, language=language).spans] == numbers


def test_input_ids_are_hints_and_do_not_survive():
    conversation = chat("«person:Anna Berg», «person:Jon Berg», «person:Berg»")
    hinted = [
        replace(span, entity_id=hint) for span, hint in zip(conversation.spans, ["anna", "jon", "jon"], strict=True)
    ]
    assert [span.entity_id for span in link(replace(conversation, spans=hinted)).spans] == [
        "person_1",
        "person_2",
        "person_2",
    ]


def test_one_text_has_one_label():
    spans = link(chat("«phone:2025550147» «account:2025550147» «account:2025550147»")).spans
    assert {(span.label, span.entity_id) for span in spans} == {("account_number", "account_1")}


@pytest.mark.parametrize(
    ("label", "texts", "agree"),
    [
        ("private_person", ["Anna Berg", "BERG", "A. Berg", "Ms Berg", "anna_berg", "AnnaBerg"], True),
        ("private_person", ["Anna Berg", "Anna Rusk"], False),
        ("private_person", ["Anna Berg", "J. Berg"], False),
        ("private_person", ["Anna", "Berg"], True),
        ("private_person", ["Anna", "Peter"], False),
        ("private_person", ["Anna", "Berg", "Miller"], False),
        ("private_person", ["Анна Цуканова", "Анне", "Tsukanova"], True),
        ("private_person", ["Анна Цуканова", "Ольге"], False),
        ("private_person", ["김민수", "민수"], True),
        ("private_person", ["김민수", "박지은"], False),
        ("private_email", ["a@example.com", "A%40example.com"], True),
        ("private_email", ["a@example.com", "a@example.org"], False),
        ("private_url", ["https://www.example.com/a/", "example.com/a"], True),
        ("private_url", ["example.com/a", "example.com/b"], False),
    ],
)
def test_forms_agree(label, texts, agree):
    assert forms_agree(label, texts, "en") is agree
