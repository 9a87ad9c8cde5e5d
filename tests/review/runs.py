"""Runs with held records, made by the real stages with planted audit flags and failures."""

from dataclasses import replace

from pii_trace.files import write_lines
from pii_trace.outcomes import Audit, Finding
from pii_trace.refresh import rebuild
from tests.runs import outcomes_by_id, quick_run, released_rows
from tests.support import chat

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=2</script> \x1b]0;owned\x07\x9b2J\u202eevil'

CONVERSATIONS = [
    chat(
        "🙂🙂 I am «person:Ann Berg». 𝒜sk Quillon about it.",
        "Thanks, «person:Ann Berg». I will ask Quillon.",
        id="missed",
    ),
    chat("Mein Hund heißt Wuffel, sagt «person:Jonas Reuter».", "Schön!", language="de", id="dog"),
    chat("Wuffel ran off again. Write to «email:kim.ode@post.test».", id="dog again"),
    chat("Bees stung Tarquin again.", id="failed"),
    chat(HOSTILE, id="hostile"),
    chat("«person:Orla Finch» drives a «other:Volvo».", id="clean"),
    chat("What is the boiling point of water?", id="plain"),
]
FLAGS = {
    "missed": [Finding("audit_flag", "Quillon", "private_person", detail="A first name.")],
    "dog": [Finding("audit_flag", "Wuffel", "other_pii")],
    "dog again": [Finding("audit_flag", "Wuffel", "other_pii")],
    "hostile": [Finding("audit_flag", HOSTILE, detail=HOSTILE)],
}
FAILURES = {"failed": [Finding("annotation_failed", detail="refusal")]}


def held_run(folder, conversations=CONVERSATIONS, flags=FLAGS, failures=FAILURES):
    """`flags` and `failures` are findings by source id."""
    run = quick_run(folder, conversations, run={"shard_size": 4})
    for shard in run.shards():
        drafts = [replace(draft, failures=tuple(failures.get(draft.source.id, ()))) for draft in run.drafts(shard)]
        write_lines(run.drafts_path(shard), drafts)
        audits = [Audit(draft.key, tuple(flags[draft.source.id])) for draft in drafts if draft.source.id in flags]
        write_lines(run.path(shard, "audits"), audits)
    rebuild(run, {})
    return run


def keys_of(run):
    return {id: outcome.key for id, outcome in outcomes_by_id(run).items()}


def released_texts(run):
    """The text of each row of the Parquet files, by source id."""
    rows = released_rows(run.root)
    return {
        id: " ".join(turn["text"] for turn in rows[key]["turns"]) for id, key in keys_of(run).items() if key in rows
    }
