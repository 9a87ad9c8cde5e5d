"""Ask for a conversation's new wording, and then again for the passages that came back flawed."""

from collections.abc import Mapping, Sequence
from functools import partial

from pii_trace.llm import LLM
from pii_trace.llm.calls import TooLong, Unusable
from pii_trace.llm.loop import together
from pii_trace.llm.replies import read_json
from pii_trace.paraphrase.checks import Original, flaw_of
from pii_trace.paraphrase.passages import Passage, groups_of, ids_of, paraphrase_request


async def rewrite(passages: Sequence[Passage], language: str, llm: LLM) -> dict[int, str]:
    """The new wording of each passage that has prose, by its index. Raises `NoAnswer` if one of them gets none."""
    accepted: dict[int, str] = {}
    original = Original(passages, language)

    async def ask(group: Sequence[Passage], advice: Mapping[int, str], rounds_left: int) -> None:
        request = paraphrase_request(llm.prompts["paraphrase"], group, passages, language, advice)
        read = partial(_read, group=group, original=original, last_round=rounds_left == 1)
        try:
            good, flawed = await llm.ask(request, read, divisible=len(group) > 1)
        except TooLong:
            middle = len(group) // 2
            await together(ask(half, advice, rounds_left) for half in (group[:middle], group[middle:]))
            return
        accepted.update(good)
        if flawed:
            await ask([passages[index] for index in flawed], flawed, rounds_left - 1)

    await together(ask(group, {}, llm.settings.attempts) for group in groups_of(passages, llm.settings.window_tokens))
    return accepted


def _read(
    reply: str, group: Sequence[Passage], original: Original, last_round: bool
) -> tuple[dict[int, str], dict[int, str]]:
    """The good wordings, and advice on the rest, by passage.

    A reply that leads nowhere is refused. If it were cached, running the command again would repeat the failure.
    """
    texts, passages = read_json(reply, dict[str, str]), ids_of(group)
    flaws = {id: flaw for id, passage in passages.items() if (flaw := flaw_of(passage, texts.get(id, ""), original))}
    if flaws and (last_round or len(flaws) == len(group)):
        first_cause = next(iter(flaws.values())).cause
        raise Unusable(first_cause, "\n".join(f"{id}: {flaw.advice}" for id, flaw in flaws.items()))
    good = {passage.index: texts[id] for id, passage in passages.items() if id not in flaws}
    return good, {passages[id].index: flaw.advice for id, flaw in flaws.items()}
