"""The prompts, and the framing that keeps a conversation apart from them."""

import hashlib
import re
from collections.abc import Iterable, Mapping

from pii_trace.errors import UsageError
from pii_trace.llm.settings import LLMSettings
from pii_trace.resources import bundled

TASKS = ("annotate", "paraphrase", "audit")

# Self-hosted servers read these as the chat template's own tokens, which would let a conversation end its turn.
CHAT_TOKEN = re.compile(r"<[|｜][^<>\s]{1,40}[|｜]>|</?s>|<(?:start|end)_of_turn>|<[be]os>|\[/?INST\]")


def load_prompts(settings: LLMSettings) -> dict[str, str]:
    paths = {task: bundled("prompts") / f"{task}.md" for task in TASKS}
    if settings.prompts:
        own = {task: path for task in TASKS if (path := settings.prompts / f"{task}.md").is_file()}
        if not own:
            raise UsageError(f"llm.prompts: {settings.prompts} holds none of annotate.md, paraphrase.md and audit.md.")
        paths |= own
    prompts = {task: path.read_text("utf-8", errors="replace").strip() for task, path in paths.items()}
    if empty := [task for task, text in prompts.items() if not text]:
        raise UsageError(f"The prompt {paths[empty[0]]} is empty. Remove it to use the bundled one.")
    return prompts


def prompt_hashes(settings: LLMSettings) -> dict[str, str]:
    """The SHA-256 of each prompt in use."""
    return {task: hashlib.sha256(text.encode()).hexdigest() for task, text in load_prompts(settings).items()}


def frame(turns: Iterable[tuple[Mapping[str, str], str]]) -> str:
    """Wrap each text, with its attributes, in a tag named after a hash of them all, which none of them can hold.

    Unlike JSON, this leaves the text unescaped, so that a model can quote it exactly.
    """
    listed = list(turns)
    tag = "turn-" + hashlib.sha256("\0".join(text for _, text in listed).encode()).hexdigest()[:8]
    blocks = []
    for attributes, text in listed:
        opening = "".join(f' {name}="{value}"' for name, value in attributes.items())
        inert = CHAT_TOKEN.sub(lambda token: f"{token[0][0]}\u200b{token[0][1:]}", text)
        blocks.append(f"<{tag}{opening}>\n{inert}\n</{tag}>")
    return "\n".join(blocks)
