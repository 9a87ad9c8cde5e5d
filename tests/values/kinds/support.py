import random

from pii_trace.values.kinds import Draw, draw_kind
from training.chats import SHORT_LABELS


def drawn(kind, *forms, language="en", seed=0, day_shift=-371, **options):
    return draw_kind(SHORT_LABELS[kind], forms, Draw(random.Random(seed), language, day_shift=day_shift, **options))


def many(kind, form, count=20, **options):
    return [drawn(kind, form, seed=seed, **options)[0] for seed in range(count)]


def shape(text):
    return "".join("9" if c.isdecimal() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
