from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.records import Turn
from pii_trace.release.links import pack
from pii_trace.release.settings import ReleaseSettings
from pii_trace.release.sketch import cluster, sketch
from pii_trace.release.splits import Member, assign
from pii_trace.release.statistics import stratum_of
from tests.release.runs import links, released, unrelated, words
from tests.support import chat

SHARES = ReleaseSettings().shares


def deal(conversations, earlier=None, held=(), shares=SHARES):
    members = [
        Member(each.id, pack(links(each)), None if each.id in held else stratum_of(released(each)))
        for each in conversations
    ]
    return assign(members, shares, earlier or {})


def splits_of(conversations, assignment):
    return {assignment.splits[each.id] for each in conversations}


def sizes(assignment):
    return Counter(assignment.splits.values())


def test_sizes_are_exact_and_each_split_has_the_same_mix():
    conversations = [
        replace(each, language=("en", "de", "ko", "en")[number % 4]) for number, each in enumerate(unrelated(540))
    ] + [chat(words(f"long {number}", 300), id=f"long{number}") for number in range(60)]
    assignment = deal(conversations)

    assert sizes(assignment) == {"train": 480, "validation": 60, "test": 60}
    strata = Counter(stratum_of(released(each)) for each in conversations)
    dealt = Counter((stratum_of(released(each)), assignment.splits[each.id]) for each in conversations)
    assert all(
        abs(dealt[name, split] - SHARES[split] * count) < 1.5 for name, count in strata.items() for split in SHARES
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("«email:mira{}@post.test»", "«email:MIRA{}@POST.TEST»"),
        ("«phone:+49 30 901820{:02}»", "«phone:030/901820{:02}»"),
        ("«account:DE89 3704 0044 05{:02}»", "«account:de893704004405{:02}»"),
    ],
)
def test_conversations_that_share_an_identifier_share_a_split(first, second):
    pairs = [
        [chat(f"{words(2 * n + side)} {form.format(n)}", id=f"{n}-{side}") for side, form in enumerate((first, second))]
        for n in range(50)
    ]
    assignment = deal([each for pair in pairs for each in pair])
    assert all(len(splits_of(pair, assignment)) == 1 for pair in pairs)
    assert sizes(assignment) == {"train": 80, "validation": 10, "test": 10}


@pytest.mark.parametrize("alphabet", [{}, {code: 0x4E00 + code for code in range(97, 123)} | {32: None}])
def test_near_duplicates_share_a_split(alphabet):
    def copies(number):
        text = words(number, 40).split()
        edited = [*text[:20], "changed", *text[21:], "thanks"]
        return [chat(" ".join(each).translate(alphabet), id=f"{number}-{len(each)}") for each in (text, edited)]

    pairs = [copies(number) for number in range(100)]
    assignment = deal([each for pair in pairs for each in pair])
    assert all(len(splits_of(pair, assignment)) == 1 for pair in pairs)
    assert sizes(assignment) == {"train": 160, "validation": 20, "test": 20}


def test_the_same_words_around_other_identifiers_share_a_split_unless_they_are_a_stock_phrase():
    def said(phrase, seed):
        return chat(f"{phrase} «address:{words(seed, 8)}»", id=seed)

    pairs = [[said(words(n, 3), f"{n}{side}") for side in "ab"] for n in range(30)]
    stock = [said("I live at", f"stock{n}") for n in range(40)]
    assignment = deal([*stock, *(each for pair in pairs for each in pair)])
    assert all(len(splits_of(pair, assignment)) == 1 for pair in pairs)
    assert len(splits_of(stock, assignment)) == 3


def test_a_shared_system_prompt_and_a_company_phone_do_not_chain_the_run():
    prompt = Turn("system", words("prompt", 2000))
    conversations = [chat(words(n), "Call us on «phone:+1 415 555 2671».", id=f"c{n}") for n in range(100)]
    assignment = deal([replace(each, turns=(*each.turns, prompt)) for each in conversations])
    assert sizes(assignment) == {"train": 80, "validation": 10, "test": 10}
    assert assignment.common_ties == 1


def test_a_customer_stays_together_beside_a_company_phone():
    conversations = [
        chat(f"{words(n)} «email:user{n // 5}@post.test»", "«phone:+1 415 555 2671»", id=f"c{n}") for n in range(100)
    ]
    assignment = deal(conversations)
    assert all(len(splits_of(conversations[start : start + 5], assignment)) == 1 for start in range(0, 100, 5))
    assert sizes(assignment) == {"train": 80, "validation": 10, "test": 10}


def test_a_frequent_customer_is_still_one_group():
    frequent = [chat(f"{words(f'f{n}')} «email:mira@post.test»", id=f"f{n}") for n in range(40)]
    assignment = deal(frequent + unrelated(60))
    assert splits_of(frequent, assignment) == {"train"}
    assert sizes(assignment) == {"train": 80, "validation": 10, "test": 10}


def test_the_pieces_of_one_chat_are_never_parted():
    assignment = deal([replace(each, group="chat") for each in unrelated(40)])
    assert sizes(assignment) == {"train": 40}


def test_earlier_rows_keep_their_splits_and_new_rows_follow_their_relatives():
    first = unrelated(100)
    earlier = deal(first).splits
    tested = next(each for each in first if earlier[each.id] == "test" and each.spans)
    relative = chat(f"{words('new')} «email:{tested.values()[0].text}»", id="relative")

    assignment = deal([*first, relative, *unrelated(99, start=100)], earlier)
    assert earlier.items() <= assignment.splits.items()
    assert assignment.splits["relative"] == "test"
    assert sizes(assignment) == {"train": 160, "validation": 20, "test": 20}


def test_a_new_record_that_joins_two_splits_moves_neither():
    ann, bo = (chat(f"{words(name)} «email:{name}@post.test»", id=name) for name in ("ann", "bo"))
    bridge = chat("«email:ann@post.test» wrote to «email:bo@post.test»", id="bridge")
    later_bo = chat(f"{words('later')} «email:bo@post.test»", id="later")

    assignment = deal([ann, bo, bridge, later_bo], {"ann": "train", "bo": "test"})
    assert [assignment.splits[key] for key in ("ann", "bo", "later")] == ["train", "test", "test"]
    assert assignment.crossing_ties == 1


def test_a_held_record_already_ties_its_relatives():
    conversations, trios = [], []
    for n in range(30):
        left, right = f"«email:left{n}@post.test»", f"«email:right{n}@post.test»"
        trios.append(
            [
                chat(f"{words(f'{n}{i}x')} {text}", id=f"{n}-{i}")
                for i, text in enumerate((left, right, f"{left} {right}"))
            ]
        )
        conversations += trios[-1]
    earlier = deal(conversations, held={trio[2].id for trio in trios}).splits
    assignment = deal(conversations, earlier)
    assert len(earlier) == 60
    assert all(len(splits_of(trio, assignment)) == 1 for trio in trios)


@given(st.lists(st.integers(0, 30), max_size=40), st.sampled_from([0, 0.1, 0.5]), st.sampled_from([0, 0.25, 0.5]))
def test_every_row_gets_a_split_that_was_asked_for(customers, validation, test):
    shares = ReleaseSettings(validation=validation, test=test).shares
    conversations = [chat(f"{words(n)} «email:user{who}@post.test»", id=f"c{n}") for n, who in enumerate(customers)]
    assignment = deal(conversations, shares=shares)
    assert len(assignment.splits) == sum(assignment.targets.values()) == len(customers)
    assert all(shares[split] > 0 for split in assignment.splits.values())


def test_links_say_nothing_without_the_secret():
    conversation = replace(unrelated(2)[1], group="chat")
    assert not set(links(conversation)) & set(links(conversation, b"another secret"))


def test_texts_that_only_share_boilerplate_are_not_clustered():
    texts = [words("greeting", 30) + words(number, 30) for number in range(2000)]
    [clusters] = cluster(np.array([sketch(text, 7) for text in texts], np.uint64), [0.7])
    assert len(set(clusters.tolist())) == 2000


def test_shares_cannot_exceed_the_whole():
    with pytest.raises(ValueError, match="cannot exceed 1"):
        ReleaseSettings(validation=0.6, test=0.6)
