"""The layout of the public PII-TRACE sample, where a turn is a user's message together with the answer."""

from typing import Any

from pii_trace.records import Released

SEPARATOR = "\n\n"


def paired(row: Released) -> dict[str, Any]:
    """Consecutive messages of one speaker are joined. The layout has no place for system and tool turns."""
    pairs: list[dict[str, list[str]]] = []
    places: dict[int, tuple[int, int]] = {}  # by turn: its pair, and its offset in the joined text
    speaker, offset = None, 0
    for index, turn in enumerate(row.turns):
        if turn.role not in ("user", "assistant") or not turn.text:
            continue
        if turn.role != speaker:
            if turn.role == "user" or not pairs:
                pairs.append({"user": [], "assistant": []})
            speaker, offset = turn.role, 0
        pairs[-1][turn.role].append(turn.text)
        places[index] = (len(pairs) - 1, offset)
        offset += len(turn.text) + len(SEPARATOR)

    return {
        "id": row.id,
        "turns": [
            {"turn": number, **{role: SEPARATOR.join(texts) for role, texts in pair.items()}}
            for number, pair in enumerate(pairs)
        ],
        "spans": [
            {
                "turn": place[0],
                "source": row.turns[span.turn].role,
                "start": place[1] + span.start,
                "end": place[1] + span.end,
                "label": span.label,
                "text": span.text,
            }
            for span in row.spans
            if (place := places.get(span.turn))
        ],
    }
