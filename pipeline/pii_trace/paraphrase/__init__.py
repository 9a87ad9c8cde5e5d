"""Give a conversation new wording around its values. The model sees only placeholders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pii_trace.annotate import rules
from pii_trace.annotate.spread import spread
from pii_trace.entities import link
from pii_trace.llm import LLM
from pii_trace.llm.calls import NoAnswer, TooLong, Unusable
from pii_trace.llm.loop import together
from pii_trace.llm.replies import read_json
from pii_trace.outcomes import Draft, Finding
from pii_trace.paraphrase.checks import Flaw, Original, flaw_of
from pii_trace.paraphrase.masking import laid_out_like, mask, unmask
from pii_trace.paraphrase.passages import Passage, groups_of, ids_of, paraphrase_request, passages_of
from pii_trace.paraphrase.wording import wording_kept
from pii_trace.records import Conversation


def paraphrase(drafts: Sequence[Draft], llm: LLM) -> list[Draft]:
    """Each draft with its `paraphrase`, or with a failure if some of its prose could not be rewritten.

    A draft that has already failed is not sent, as its identifiers may be unmarked. Nor is one with no prose.
    """
    rewritings = {index: _Rewriting(draft, llm) for index, draft in enumerate(drafts) if not draft.failures}
    llm.map(_Rewriting.run, list(rewritings.values()))
    return [rewritings[index].result() if index in rewritings else draft for index, draft in enumerate(drafts)]


def _with_rescan_marks(source: Conversation, language: str) -> Conversation:
    """Mark now what the rescan would mark later. New wording may drop the words by which the rules know it."""
    marked = {(span.turn, span.start, span.end) for span in source.spans}
    missed = [hit for hit in rules.find(source.turns, language) if (hit.turn, hit.start, hit.end) not in marked]
    return link(spread(replace(source, spans=(*source.spans, *missed)))) if missed else source


class _Rewriting:
    """One conversation on its way through the paraphraser."""

    def __init__(self, draft: Draft, llm: LLM) -> None:
        self.language = draft.source.language or "und"
        self.draft, self.llm = replace(draft, source=_with_rescan_marks(draft.source, self.language)), llm
        self.masked = mask(self.draft.source)
        self.passages = passages_of(self.masked, llm.settings.window_tokens)
        self.original = Original(self.passages, self.language)
        self.accepted: dict[int, str] = {}
        self.failure: str | None = None

    async def run(self) -> None:
        groups = groups_of(self.passages, self.llm.settings.window_tokens)
        try:
            await together(self._rewrite(group, {}, self.llm.settings.attempts) for group in groups)
        except NoAnswer as error:
            self.failure = str(error)

    def result(self) -> Draft:
        source = self.draft.source
        if self.failure:
            failure = Finding("paraphrase_failed", detail=f"{self.llm.name}: {self.failure}")
            return replace(self.draft, failures=(failure,))
        if not self.accepted:
            return replace(self.draft, wording_kept=wording_kept(source, source))
        parts: list[list[str]] = [[] for _ in source.turns]
        for passage in self.passages:
            new = self.accepted.get(passage.index)
            parts[passage.turn].append(passage.text if new is None else laid_out_like(passage.text, new))
        reworded = unmask(self.masked, ["".join(texts) for texts in parts])
        return replace(self.draft, paraphrase=reworded, wording_kept=wording_kept(source, reworded))

    async def _rewrite(self, group: Sequence[Passage], advice: dict[int, str], rounds: int) -> None:
        """Ask for a group of passages, and then again for those that came back flawed."""
        request = paraphrase_request(self.llm.prompts["paraphrase"], group, self.passages, self.language, advice)
        try:
            good, flaws = await self.llm.ask(request, partial(self._read, group), divisible=len(group) > 1)
        except TooLong:
            middle = len(group) // 2
            await together(self._rewrite(half, advice, rounds) for half in (group[:middle], group[middle:]))
            return
        self.accepted |= good
        if flaws and rounds == 1:
            raise NoAnswer(flaws[min(flaws)].cause)
        if flaws:
            advice = {index: flaw.advice for index, flaw in flaws.items()}
            await self._rewrite([self.passages[index] for index in flaws], advice, rounds - 1)

    def _read(self, group: Sequence[Passage], reply: str) -> tuple[dict[int, str], dict[int, Flaw]]:
        """The good new wordings and the flaws of the rest, by passage. A reply with nothing good in it is unusable."""
        texts = read_json(reply, dict[str, str])
        good, flaws, advice = {}, {}, []
        for id, passage in ids_of(group).items():
            if flaw := flaw_of(passage, texts.get(id, ""), self.original):
                flaws[passage.index] = flaw
                advice.append(f"{id}: {flaw.advice}")
            else:
                good[passage.index] = texts[id]
        if not good:
            raise Unusable(flaws[min(flaws)].cause, "\n".join(advice))
        return good, flaws
