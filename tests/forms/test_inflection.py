import pytest

from pii_trace.forms.inflection import CASES, inflect_name

PARADIGMS = [
    ("ru", "Анна Петрова/Анны Петровой/Анне Петровой/Анну Петрову/Анной Петровой/Анне Петровой"),
    (
        "ru",
        "Лев Брянский/Льва Брянского/Льву Брянскому/Льва Брянского/Львом Брянским/Льве Брянском",
    ),
    ("ru", "Ксения Ткаченко/Ксении Ткаченко/Ксении Ткаченко/Ксению Ткаченко/Ксенией Ткаченко/Ксении Ткаченко"),
    ("uk", "Ольга Савчук/Ольги Савчук/Ользі Савчук/Ольгу Савчук/Ольгою Савчук/Ользі Савчук/Ольго Савчук"),
    ("pl", "Marek Górski/Marka Górskiego/Markowi Górskiemu/Marka Górskiego/Markiem Górskim/Marku Górskim/Marku Górski"),
    ("pl", "Beata Nowak/Beaty Nowak/Beacie Nowak/Beatę Nowak/Beatą Nowak/Beacie Nowak/Beato Nowak"),
    ("cs", "Lenka Černá/Lenky Černé/Lence Černé/Lenku Černou/Lenkou Černou/Lence Černé/Lenko Černá"),
    ("cs", "Petr Hájek/Petra Hájka/Petrovi Hájkovi/Petra Hájka/Petrem Hájkem/Petrovi Hájkovi/Petře Hájku"),
    ("el", "Νίκος Δημόπουλος/Νίκου Δημοπούλου/Νίκο Δημόπουλο/Νίκο Δημόπουλε"),
]


@pytest.mark.parametrize(("language", "paradigm"), PARADIGMS)
def test_any_case_gives_every_other(language, paradigm):
    forms = paradigm.split("/")
    for form in forms:
        assert [inflect_name(form, case, language) for case in CASES[language]] == forms


def test_what_does_not_decline_is_left_alone():
    assert inflect_name("Anna Berg", "gen", "en") == "Anna Berg"
    assert inflect_name("Anna Berg", "gen", "ru") == "Anna Berg"
    assert inflect_name("А. ПЕТРОВ", "dat", "ru") == "А. ПЕТРОВУ"
