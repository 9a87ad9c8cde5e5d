// Source and result side by side.

import { rowEnds } from "./align.js";
import { $, fill, make, write } from "./dom.js";
import { charactersOf } from "./text.js";
import { labelName } from "./words.js";

const SIDES = ["source", "result"];
const NUMBERS = ["private_phone", "account_number"];
const COLOURS = 9;
const RULER_STEPS = 300;

/** The class that gives each entity its colour, in order of appearance. */
export function entityColours(record) {
  const entities = new Set(record.result?.spans.map((span) => span.entity_id));
  return new Map([...entities].map((entity, index) => [entity, `colour-${index % COLOURS}`]));
}

export function drawConversation(record) {
  const colours = entityColours(record);
  const sides = SIDES.map((side) => prepare(record, side));
  const aligned = record.result && !record.paraphrased;
  const turns = [];
  for (let turn = 0; turn < Math.max(...sides.map((side) => side.length)); turn++) {
    const pair = sides.map((side) => side[turn] ?? { characters: [], spans: [], stretches: [] });
    const ends = aligned ? rowEnds(...pair) : [pair.map((side) => side.characters.length)];
    const role = pair[0].role ?? pair[1].role;
    const element = make(`article.turn.${role}`, { lang: record.language });
    element.append(...pair.map((side) => make("h3", { lang: "en" }, side.role)));
    const endsIn = (column) => ends.map((end) => end[column]);
    const cells = pair.map((side, column) => cellsOf(side, endsIn(column), colours));
    ends.forEach((_, row) =>
      SIDES.forEach((side, column) => {
        Object.assign(cells[column][row].dataset, { side, turn });
        element.append(cells[column][row]);
      }),
    );
    turns.push(element);
  }
  fill($("conversation"), turns);
  drawRuler();
}

/** Each turn of one side, with the stretches to highlight in it. */
function prepare(record, side) {
  const turns = (record[side]?.turns ?? []).map((turn) => ({
    role: turn.role,
    characters: charactersOf(turn),
    spans: [],
    stretches: [],
  }));
  record[side]?.spans.forEach((span, index) => {
    turns[span.turn].spans.push(span);
    turns[span.turn].stretches.push({ ...span, index });
  });
  if (side === "result") {
    record.findings.forEach(({ places }, finding) => {
      for (const [turn, start, end] of places) turns[turn]?.stretches.push({ start, end, finding });
    });
  }
  return turns;
}

/** One cell for each row. Findings may overlap spans and each other, so the text is cut at every edge. */
function cellsOf({ characters, stretches }, rowEnds, colours) {
  const waiting = stretches.toSorted((one, other) => other.start - one.start);
  const edges = new Set([...rowEnds, ...stretches.flatMap(({ start, end }) => [start, end])]);
  const cells = rowEnds.map((_, row) => {
    const cell = make("div.text");
    cell.dataset.start = rowEnds[row - 1] ?? 0;
    return cell;
  });
  let [start, row, open] = [0, 0, []];
  for (const end of [...edges].filter((edge) => edge > 0 && edge <= characters.length).sort((a, b) => a - b)) {
    while (waiting.at(-1)?.start <= start) open.push(waiting.pop());
    open = open.filter((stretch) => stretch.end > start);
    while (rowEnds[row] < end) row++;
    const parent = open.length ? cells[row].appendChild(highlight(open, colours)) : cells[row];
    write(parent, characters.slice(start, end).join(""));
    start = end;
  }
  return cells;
}

function highlight(stretches, colours) {
  const mark = make("mark");
  const span = stretches.find((stretch) => "index" in stretch);
  const findings = stretches.filter((stretch) => "finding" in stretch).map((stretch) => stretch.finding);
  if (span) {
    mark.classList.add("span", colours.get(span.entity_id) ?? "colour-none");
    if (NUMBERS.includes(span.label)) mark.dir = "ltr"; // else Arabic and Hebrew text shows their groups reversed
    mark.title = [labelName(span.label), span.entity_id].filter(Boolean).join(" · ");
    Object.assign(mark.dataset, { span: span.index, entity: span.entity_id ?? "" });
  }
  if (findings.length) mark.dataset.findings = findings.join(" ");
  return mark;
}

/** Ticks beside the scroll bar show where the spans and findings of a long conversation are. */
export function drawRuler() {
  const pane = $("conversation");
  const ticks = new Map();
  const marks = pane.scrollHeight > 1.5 * pane.clientHeight ? pane.querySelectorAll("[data-side=result] mark") : [];
  for (const mark of marks) {
    const step = Math.round((mark.offsetTop / pane.scrollHeight) * RULER_STEPS);
    if (mark.dataset.findings || !ticks.has(step)) ticks.set(step, mark);
  }
  fill(
    $("ruler"),
    [...ticks].map(([step, mark]) => {
      const tick = make("i", {
        className: mark.dataset.findings ? "flagged" : mark.className,
        onclick: () => reveal(mark),
      });
      tick.style.top = `${(100 * step) / RULER_STEPS}%`;
      return tick;
    }),
  );
}

export function reveal(mark) {
  const [inner, outer] = [mark, $("conversation")].map((element) => element.getBoundingClientRect());
  if (inner.top < outer.top + 40 || inner.bottom > outer.bottom - 40) {
    $("conversation").scrollTop += inner.top - outer.top - outer.height * 0.35;
  }
}

/** What is selected within one side of one turn, as {side, turn, start, end}; otherwise null. */
export function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed || !$("conversation").contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const anchor = cellAround(selection.anchorNode);
  if (!anchor) return null;
  // A drag or a triple click can run on into other cells. Only those that continue the first one count.
  const { side, turn } = anchor.dataset;
  const cells = [...anchor.parentElement.querySelectorAll(`[data-side=${side}]`)].filter((cell) =>
    range.intersectsNode(cell),
  );
  if (!cells.length) return null;
  const start = offsetIn(cells[0], range.startContainer, range.startOffset) ?? Number(cells[0].dataset.start);
  const last = cells.at(-1);
  const end = offsetIn(last, range.endContainer, range.endOffset) ?? offsetIn(last, last, last.childNodes.length);
  return start < end ? { side, turn: Number(turn), start, end } : null;
}

export const cellAround = (node) => (node instanceof Element ? node : node.parentElement).closest(".text");

function offsetIn(cell, node, offset) {
  if (!cell.contains(node)) return null;
  const before = new Range();
  before.setStart(cell, 0);
  before.setEnd(node, offset);
  return Number(cell.dataset.start) + [...before.toString()].length;
}
