// What the next mark or "harmless" applies to: selected text, a finding or a span.

import { cellAround, reveal, selectedText } from "./conversation.js";
import { $, fill, make, quote } from "./dom.js";
import { textOf } from "./text.js";

const cycle = (position, step, length) =>
  position < 0 ? (step > 0 ? 0 : length - 1) : (position + step + length) % length;

export class Pointer {
  /** {kind, target, text, label, index}, where `target` is what the server is sent; or null. */
  at = null;
  #record = null;

  constructor(onChange) {
    this.onChange = onChange;
    document.addEventListener("selectionchange", () => this.followSelection());
    $("conversation").onpointerdown = ({ target }) => {
      $("conversation").dataset.selecting = cellAround(target)?.dataset.side ?? "";
    };
    $("conversation").onclick = ({ target }) => {
      if (!getSelection().isCollapsed) return;
      const { findings, span } = target.closest("mark")?.dataset ?? {};
      if (span) this.atSpan(Number(span), cellAround(target).dataset.side);
      else if (findings) this.atFinding(parseInt(findings));
      else this.clear();
    };
  }

  reset(record) {
    this.#record = record;
    this.clear();
  }

  clear() {
    getSelection().removeAllRanges();
    this.#point(null);
  }

  followSelection() {
    const target = selectedText();
    if (target) this.#point({ kind: "Selected", target, text: textOf(this.#record, target) });
    else if (this.at?.kind === "Selected" && !document.querySelector("dialog[open]")) this.#point(null);
  }

  atFinding(index) {
    const { places, text, label } = this.#record.findings[index];
    const [where] = places;
    const place = where && { side: "result", turn: where[0], start: where[1], end: where[2] };
    const shown = place ? textOf(this.#record, place) : text;
    const at = { kind: "Finding", index, target: place || text || null, text: shown, label };
    this.#point(at, `[data-findings~="${index}"]`);
    $("findings").children[index]?.classList.add("pointed");
    $("findings").children[index]?.scrollIntoView({ block: "nearest" });
  }

  atSpan(index, side = "result") {
    const { turn, start, end, label, entity_id } = this.#record[side].spans[index];
    const text = side === "result" ? this.#record.replaced[index] : textOf(this.#record, { side, turn, start, end });
    this.#point({ kind: "Span", index, target: text, text, label }, `[data-side=${side}] [data-span="${index}"]`);
    if (!entity_id) return;
    const mentions = $("conversation").querySelectorAll(`[data-entity="${CSS.escape(entity_id)}"]`);
    for (const mark of mentions) mark.classList.add("akin");
  }

  stepFinding(step) {
    const count = this.#record.findings.length;
    if (count) this.atFinding(cycle(this.#position("Finding"), step, count));
  }

  stepSpan(step) {
    const count = this.#record.result?.spans.length;
    if (count) this.atSpan(cycle(this.#position("Span"), step, count));
  }

  stepThrough(spans) {
    this.atSpan(spans[cycle(spans.indexOf(this.#position("Span")), 1, spans.length)]);
  }

  #position(kind) {
    return this.at?.kind === kind ? this.at.index : -1;
  }

  #point(at, selector) {
    this.at = at;
    for (const element of document.querySelectorAll(".pointed, .akin")) element.classList.remove("pointed", "akin");
    if (selector) {
      if (selectedText()) getSelection().removeAllRanges();
      const marks = $("conversation").querySelectorAll(selector);
      for (const mark of marks) mark.classList.add("pointed");
      if (marks.length) reveal(marks[0]);
    }
    const hint = make("span.quiet", {}, "Select text on either side, or click a highlight.");
    fill($("target"), at?.target ? [make("small", {}, at.kind), make("b", {}, quote(at.text))] : [hint]);
    this.onChange();
  }
}
