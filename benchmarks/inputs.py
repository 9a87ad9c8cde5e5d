"""Inputs for timing: many short conversations, and single awkward ones."""

import base64
import random
from collections.abc import Iterator
from pathlib import Path

from faker import Faker

from benchmarks.corpus import load
from pii_trace.records import Conversation, Turn

CHATS = ("tau-airline", "sgd", "mtbench", "oasst", "multidogo")


def support_chats(corpus: Path, count: int) -> Iterator[Conversation]:
    """Short real dialogues, each opened by another invented customer."""
    dialogues, fake, rng = load(corpus, "sgd") + load(corpus, "multidogo"), Faker(), random.Random(0)
    fake.seed_instance(0)
    for number in range(count):
        first, last = fake.first_name(), fake.last_name()
        opening = f"Hi, my name is {first} {last}. My email is {first}.{last}{number}@{fake.free_email_domain()}."
        turns = [turn for dialogue in rng.sample(dialogues, 2) for turn in dialogue.turns[:5]]
        yield Conversation(str(number), (Turn("user", opening), *turns))


def awkward_texts(corpus: Path, seed: int = 0) -> dict[str, str]:
    rng, fake = random.Random(seed), Faker()
    fake.seed_instance(seed)
    prose = "\n".join(turn.text for name in CHATS[1:] for each in load(corpus, name) for turn in each.turns)
    people = (f"{fake.name()},{fake.unique.free_email()},{fake.credit_card_number('visa16')}" for _ in range(1667))
    rows = (" | ".join(str(rng.randrange(10 ** rng.randint(2, 12))) for _ in range(8)) for _ in range(5000))
    return {
        "1,000,000 characters": ("My name is Yara Lindqvar. " + prose * 2)[:1_000_000],
        "5,000 identifiers": "name,email,card\n" + "\n".join(people),
        "40,000 numbers": "\n".join(rows),
        "1 MB of base64": base64.b64encode(rng.randbytes(750_000)).decode() + " from yara.lindqvar@quillpost.org",
    }
