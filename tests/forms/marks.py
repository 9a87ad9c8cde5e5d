"""Run marked text through spreading, linking and drawing."""

from random import Random

from pii_trace.annotate.spread import spread
from pii_trace.entities import link
from pii_trace.template import fill, make_template
from pii_trace.values import draw_values
from tests.support import chat


def linked(*texts, language="en"):
    return link(spread(chat(*texts, language=language)))


def marked(*texts, language="en"):
    return [value.text for value in linked(*texts, language=language).values()]


def drawn(*texts, language="en", seed=0, realistic=False):
    return draw_values(linked(*texts, language=language), Random(seed), realistic)


def rewritten(text, language="en", seed=0):
    conversation = linked(text, language=language)
    values = draw_values(conversation, Random(seed))
    return fill(make_template(conversation), lambda slot: values[slot.mention])[0][0].text
