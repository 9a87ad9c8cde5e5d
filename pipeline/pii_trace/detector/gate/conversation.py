"""The gate of one conversation: judge its messages by a policy, mask them, and restore the replies."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from pii_trace.detector.gate.history import History
from pii_trace.detector.gate.masks import MASK, Masks, Restorer
from pii_trace.detector.gate.messages import as_dicts, rewrite_reply, texts_in, with_texts
from pii_trace.detector.gate.passages import is_json
from pii_trace.detector.gate.policy import Action, KeptLocalError, Message, Policy, Verdict, strictest
from pii_trace.detector.gate.scan import detector_of
from pii_trace.detector.gate.scanned import Scanned
from pii_trace.errors import describe_safely
from pii_trace.records import Detector, Turn, Value

Answer = bool | Literal["mask"]  # True: send it as written. False: keep the messages local.


class Gate:
    """Use one gate for one conversation, from one thread at a time. Gates share their detector's model."""

    def __init__(
        self,
        policy: Policy | None = None,
        detector: str | Detector = "local",
        ask: Callable[[Verdict], Answer] | None = None,
        language: str | None = None,
        base_url: str | None = None,
    ) -> None:
        self._policy, self._ask = Policy.model_validate(policy or {}), ask
        self._history = History(detector_of(detector, base_url), self._policy, language)
        self._masks = Masks()
        self._answers: dict[str, Action] = {}  # by the value's text
        self._subject_approved = False
        self._speakers: dict[str, str] = {}
        self._origins: dict[Turn, Turn] = {}  # what a masked or restored text was made from, should it come back

    def protect(self, messages: Iterable[Any]) -> list[Any]:
        """The messages to send, after asking if the policy says so. Raises KeptLocalError if there are none."""
        messages = list(messages) if isinstance(messages, Iterator) else messages
        verdict = self.check(messages)
        if verdict.action == "ask" and self._ask:
            self.answer(verdict, self._ask(verdict))
            verdict = self.check(messages)
        if verdict.messages is None:
            raise KeptLocalError(verdict)
        return verdict.messages

    def check(self, messages: Iterable[Any]) -> Verdict:
        """Judge the whole conversation so far. It never raises: any fault keeps the messages local."""
        try:
            return self._check(as_dicts(messages))
        except Exception as error:
            return Verdict("keep_local", describe_safely(error))

    def answer(self, verdict: Verdict, answer: Answer) -> None:
        """Settle a verdict of `ask`. A yes, or `"mask"`, holds for the rest of the conversation."""
        if verdict.action == "ask" and (answer is True or answer == "mask"):
            action: Action = "allow" if answer is True else "mask"
            self._answers |= {value.text: action for value in verdict.values}
            self._subject_approved |= verdict.sensitive

    def restore[Reply](self, reply: Reply) -> Reply:
        """Put the values back into a text, or into a copy of a message with its tool calls."""

        def restore(text: str) -> str:
            restorer = self.restorer(as_json=is_json(text))
            return restorer.feed(text) + restorer.finish()

        restored: Reply = rewrite_reply(reply, restore)
        return restored

    def restore_stream(self, pieces: Iterable[str | None], as_json: bool = False) -> Iterator[str]:
        """Restore a streamed text as it arrives. Pass `as_json` for a tool call's arguments."""
        restorer = self.restorer(as_json)
        yield from filter(None, map(restorer.feed, pieces))
        if rest := restorer.finish():
            yield rest

    def restorer(self, as_json: bool = False) -> Restorer:
        """For streams that are asynchronous or interleaved."""

        def remember(reply: str, restored: str) -> None:
            # Back in the history it gets the very masks that the model wrote, also in "[PERSON_1]s".
            if restored != reply:
                self._origins[Turn("assistant", restored)] = Turn("assistant", reply)

        return Restorer(lambda text: self._masks.restore(text, as_json), remember)

    def _check(self, messages: list[Message]) -> Verdict:
        renamed = self._rename_speakers(messages)
        given = texts_in(messages)
        texts = self._history.read([[self._origins.get(part, part) for part in parts] for parts in given])
        values = dict.fromkeys(text.value_of(span) for text in texts for span in (*text.detected, *text.spans))
        subject = self._subject_action(texts)
        action = strictest([subject, *map(self._action_for, values)])
        causes = tuple(value for value in values if self._action_for(value) == action)
        if action in ("ask", "keep_local"):
            reason = _reason(action, causes, subject == action, any(text.sensitive for text in texts))
            return Verdict(action, reason, values=causes, sensitive=subject == action)

        masked = self._masked(texts)
        changed = renamed or masked != [part.text for parts in given for part in parts]
        sent = with_texts(messages, masked)
        return Verdict("mask" if changed else "allow", messages=sent, values=causes if action == "mask" else ())

    def _action_for(self, value: Value) -> Action:
        action = self._policy.action_for(value.label)
        return self._answers.get(value.text, action) if action == "ask" else action

    def _subject_action(self, texts: list[Scanned]) -> Action:
        """A detector that cannot judge the subject does not clear it."""
        cleared = self._subject_approved or all(text.sensitive is False for text in texts)
        return "allow" if cleared else self._policy.sensitive

    def _masked(self, texts: list[Scanned]) -> list[str]:
        hidden = [[span for span in text.spans if self._action_for(text.value_of(span)) != "allow"] for text in texts]
        for text in texts:
            self._masks.reserve(text.passage.view)
        values = (text.value_of(span) for text, spans in zip(texts, hidden, strict=True) for span in spans)
        self._masks.add(values, self._history.language)

        results = []
        for text, spans in zip(texts, hidden, strict=True):
            replacements = [(span.start, span.end, self._masks.of(text.value_of(span).text)) for span in spans]
            if text.role != "assistant":  # whose masks are ours
                lookalikes = ((each, self._masks.of_literal(each[0])) for each in MASK.finditer(text.passage.view))
                replacements += [(*each.span(), mask) for each, mask in lookalikes if mask != each[0]]
            results.append(text.passage.rewritten(replacements))
            if replacements:
                self._origins[Turn(text.role, results[-1])] = Turn(text.role, text.passage.source)
        return results

    def _rename_speakers(self, messages: list[Message]) -> bool:
        """A user's `name` is a name or a handle by definition, and its syntax has no room for a mask."""
        if self._policy.allows("private_person"):
            return False
        named = [message for message in messages if message["role"] == "user" and message.get("name")]
        for message in named:
            if message["name"] not in self._speakers.values():
                self._history.learn_name(message["name"])
                message["name"] = self._speakers.setdefault(message["name"], f"speaker_{len(self._speakers) + 1}")
        return bool(named)


def _reason(action: Action, values: Iterable[Value], subject: bool, judged_sensitive: bool) -> str:
    causes: list[str] = sorted({value.label for value in values})
    if subject:
        causes.append("a sensitive subject" if judged_sensitive else "a subject that this detector cannot judge")
    return f"The policy {'needs approval for' if action == 'ask' else 'does not let out'} {', '.join(causes)}."
