import pytest

from pii_trace.forms.respelled import group_respelled
from tests.values.kinds.support import drawn
from training.chats import SHORT_LABELS

ENTITIES = pytest.mark.parametrize(
    ("kind", "language", "groups"),
    [
        ("phone", "en", [["+1 202 555 0164", "(202) 555-0164 ext. 9", "555-0164", "0164"], ["202-555-0165"]]),
        ("phone", "ru", [["+7 916 204-45-67", "8 916 204 45 67"], ["8 916 204 45 68"]]),
        ("account", "en", [["4539 1488 0343 6467", "6467", "4539-XXXX-XXXX-6467"], ["**** 1881", "1881"], ["467"]]),
        ("account", "pl", [["NIP: 123-456-32-18", "1234563218"]]),
        ("secret", "en", [["hunter1234"], ["1234", "one two three four"]]),
        ("other", "en", [["1.11.1.1", "001.011.001.001"], ["11.1.1.1"]]),
        ("date", "en", [["1990-04-12", "12/04/1990", "Apr 12", "April 1990", "1990"], ["12 May 1991"]]),
        ("date", "en", [["03/04/2020"], ["04/03/2020"], ["2020"]]),
        ("date", "de", [["03.04.2020", "3. April 2020", "3.4.20"], ["4. März 2020"]]),
        ("address", "en", [["42 Quince Street, Tarnwick", "42 Quince St", "Tarnwick"], ["44 Quince Street"]]),
        ("address", "pl", [["ul. Pigwowa 6, Tarnów", "ulicy Pigwowej 6"]]),
    ],
)


@ENTITIES
def test_spellings_of_one_value_are_one_entity(kind, language, groups):
    texts = [text for group in groups for text in group]
    for order in (texts, texts[::-1]):
        assert sorted(map(sorted, group_respelled(SHORT_LABELS[kind], order, language))) == sorted(map(sorted, groups))


@ENTITIES
def test_the_synthetic_forms_of_an_entity_are_one_entity_again(kind, language, groups):
    for group in groups:
        for seed in range(30):
            values = drawn(kind, *group, language=language, seed=seed, day_shift=-371 - 7 * seed)
            assert group_respelled(SHORT_LABELS[kind], values, language) == [values]
