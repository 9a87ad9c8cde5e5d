// The server's offsets count code points, and a JavaScript string's count UTF-16 units. So text is cut as arrays.

const split = new WeakMap();

export function charactersOf(turn) {
  if (!split.has(turn)) split.set(turn, [...turn.text]);
  return split.get(turn);
}

export const textOf = (record, { side, turn, start, end }) =>
  charactersOf(record[side].turns[turn]).slice(start, end).join("");
