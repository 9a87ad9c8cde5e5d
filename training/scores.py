"""Count what a detector's marks leave of labelled chats, and what they take for nothing."""

from collections.abc import Iterable, Sequence

from pii_trace.records import Conversation, Span


def print_scores(marked_chats: Iterable[tuple[Conversation, Sequence[Span]]]) -> None:
    """Each labelled chat comes with the spans that were found in it."""
    mentions = missed = wrong = personal = leaking = impersonal = changed = 0
    for chat, found in marked_chats:
        marked, private = letters(chat, found), letters(chat, chat.spans)
        mentions += len(chat.spans)
        missed += sum(not letters(chat, [span]) <= marked for span in chat.spans)
        wrong += sum(private.isdisjoint(letters(chat, [span])) for span in found)
        personal += bool(chat.spans)
        leaking += not private <= marked
        impersonal += not chat.spans
        changed += bool(found) and not chat.spans
    print(f"Mentions not wholly marked: {missed:,} of {mentions:,}")
    print(f"Chats with PII that keep some: {leaking:,} of {personal:,}")
    print(f"Marks on nothing private: {wrong:,}")
    print(f"Chats without PII that got a mark: {changed:,} of {impersonal:,}")


def letters(chat: Conversation, spans: Iterable[Span]) -> set[tuple[int, int]]:
    """The turn and position of each letter and digit in the spans."""
    places = ((span.turn, index) for span in spans for index in range(span.start, span.end))
    return {(turn, index) for turn, index in places if chat.turns[turn].text[index].isalnum()}
