"""Give a conversation new wording around its values. The model sees only placeholders."""

from collections.abc import Sequence
from dataclasses import replace

from pii_trace.annotate import rules
from pii_trace.annotate.spread import spread
from pii_trace.entities import link
from pii_trace.llm import LLM
from pii_trace.outcomes import Draft, Finding
from pii_trace.paraphrase.layout import laid_out_like
from pii_trace.paraphrase.masking import mask, unmask
from pii_trace.paraphrase.passages import passages_of
from pii_trace.paraphrase.rewriting import rewrite
from pii_trace.paraphrase.wording import wording_kept
from pii_trace.records import Conversation


def paraphrase(drafts: Sequence[Draft], llm: LLM) -> list[Draft]:
    """Each draft with its `paraphrase`, or with a failure if some of its prose could not be rewritten.

    A draft that has already failed is not sent, as its identifiers may be unmarked. Nor is one with no prose.
    """

    async def reword(draft: Draft) -> Draft:
        return draft if draft.failures else await _reworded(draft, llm)

    def failed(draft: Draft, cause: str) -> Draft:
        return replace(draft, failures=(Finding("paraphrase_failed", detail=f"{llm.name}: {cause}"),))

    return llm.map_or_fail(reword, drafts, failed)


async def _reworded(draft: Draft, llm: LLM) -> Draft:
    language = draft.source.language or "und"
    source = _with_rescan_marks(draft.source, language)
    masked = mask(source)
    passages = passages_of(masked, llm.settings.window_tokens)
    accepted = await rewrite(passages, language, llm)
    if not accepted:
        return replace(draft, source=source, wording_kept=wording_kept(source, source))
    parts: list[list[str]] = [[] for _ in source.turns]
    for passage in passages:
        new = accepted.get(passage.index)
        parts[passage.turn].append(passage.text if new is None else laid_out_like(passage.text, new))
    reworded = unmask(masked, ["".join(texts) for texts in parts])
    return replace(draft, source=source, paraphrase=reworded, wording_kept=wording_kept(source, reworded))


def _with_rescan_marks(source: Conversation, language: str) -> Conversation:
    """Mark now what the rescan would mark later. New wording may drop the words by which the rules know it."""
    marked = {(span.turn, span.start, span.end) for span in source.spans}
    missed = [hit for hit in rules.find(source.turns, language) if (hit.turn, hit.start, hit.end) not in marked]
    return link(spread(replace(source, spans=(*source.spans, *missed)))) if missed else source
