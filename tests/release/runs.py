"""Run folders made straight from finished conversations, for the tests of the release."""

import random
import string
from dataclasses import replace

from pii_trace.config import Config
from pii_trace.files import write_lines
from pii_trace.outcomes import Outcome
from pii_trace.records import Released, ReleasedSpan
from pii_trace.release.links import links_of
from pii_trace.release.write import write_release
from pii_trace.store import FORMAT_VERSION, Run
from pii_trace.summary import AuditSummary, Summary
from tests.support import chat

SECRET = bytes(range(32))


def words(seed, count=30):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(count))


def unrelated(count, start=0):
    """Conversations that have nothing in common. Two in three hold an email address."""
    return [
        chat(f"{words(n)} «email:user{n}@example.com»" if n % 3 else words(n), words(f"reply {n}"), id=f"c{n}")
        for n in range(start, start + count)
    ]


def released(conversation, key="0" * 32, paraphrased=False):
    entities = {}
    spans = tuple(
        ReleasedSpan(
            span.turn, span.start, span.end, span.label, entities.setdefault(value, f"e_{len(entities)}"), value.text
        )
        for span, value in zip(conversation.spans, conversation.values(), strict=True)
    )
    return Released(key, conversation.language, conversation.turns, spans, paraphrased, False, None)


def links(conversation, secret=SECRET):
    spans = tuple(replace(span, entity_id="any") for span in conversation.spans)
    return links_of(replace(conversation, spans=spans), secret)


def key_of(run, conversation):
    return run.digest(conversation.id).hex()[:32]


def new_run(root, **settings):
    run = Run(root)
    run.private.mkdir(parents=True, exist_ok=True)
    (run.private / "version").write_text(str(FORMAT_VERSION))
    (run.private / "secret").write_bytes(SECRET)
    (run.private / "config.json").write_text(Config(**{"annotators": ("rules",), **settings}).model_dump_json())
    return run


def put_shard(run, conversations, shard=0, held=(), paraphrased=False):
    run.path(shard, "source").parent.mkdir(parents=True, exist_ok=True)
    run.path(shard, "source").touch()
    outcomes = (
        Outcome(
            key_of(run, conversation),
            "held" if conversation.id in held else "released",
            released(conversation, key_of(run, conversation), paraphrased),
            links=links(conversation),
        )
        for conversation in conversations
    )
    write_lines(run.path(shard, "outcomes"), outcomes)


def summary(auditor="rules", **audit):
    return Summary(format_version=FORMAT_VERSION, audit=AuditSummary(auditor=auditor, also_annotator=True, **audit))


def released_run(root, conversations, paraphrased=False, audit=None, **settings):
    run = new_run(root, **settings)
    put_shard(run, conversations, paraphrased=paraphrased)
    result = summary(run.config.audited_by, **audit or {})
    write_release(run, result)
    (root / "summary.json").write_text(result.model_dump_json())
    (run.private / "applied").write_text("0")
    return run
