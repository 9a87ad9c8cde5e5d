// Cut a turn into rows that hold the same passage on both sides, so that long turns never drift apart.

const SHORTEST_ROW = 400; // a row then ends at the next line break
const LONGEST_ROW = 2500; // and after this, at any space or full stop
const BREAK = /[ 。！？]/;

/**
 * Each side is {characters, spans}, and the two differ only within their spans.
 * Returns the offsets at which rows end, as [source, result].
 */
export function rowEnds(source, result) {
  const ends = [];
  let rowStart = 0;
  for (let index = 0; index <= source.spans.length; index++) {
    const gapStart = source.spans[index - 1]?.end ?? 0;
    const gapEnd = source.spans[index]?.start ?? source.characters.length - 1;
    const shift = (result.spans[index - 1]?.end ?? 0) - gapStart;
    for (let at = Math.max(gapStart, rowStart + SHORTEST_ROW); at < gapEnd; at++) {
      const character = source.characters[at];
      if (character === "\n" || (at - rowStart > LONGEST_ROW && BREAK.test(character))) {
        rowStart = at + 1;
        ends.push([rowStart, rowStart + shift]);
        at += SHORTEST_ROW;
      }
    }
  }
  return [...ends, [source.characters.length, result.characters.length]];
}
