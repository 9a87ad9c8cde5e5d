// What stands around the conversation: the record's facts, findings, entities and decisions.

import { entityColours } from "./conversation.js";
import { $, fill, make, quote } from "./dom.js";
import { charactersOf, textOf } from "./text.js";
import { actionName, counted, labelName, languageName, number, reasonName, sentence } from "./words.js";

const MOST_LISTED = 200;

export function drawNotes(record, pointer) {
  const characters = record.source.turns.reduce((sum, turn) => sum + charactersOf(turn).length, 0);
  const facts = [
    languageName(record.language),
    counted(record.source.turns.length, "turn"),
    counted(characters, "character"),
  ];
  fill($("facts"), [
    make(`b.status.${record.status}`, { id: "status" }, sentence(record.status)),
    make("code", { title: record.id }, record.id.slice(0, 12)),
    make("span", {}, facts.join(" · ")),
  ]);
  $("result-note").textContent = resultNote(record);

  const findings = (finding, index) => findingItem(finding, () => pointer.atFinding(index));
  drawList("findings", record.findings, findings, "None are open.");
  const colours = entityColours(record);
  const entity = (mentions) =>
    entityItem(record, mentions, colours, () => pointer.stepThrough(mentions.map(({ index }) => index)));
  const spans = (record.result?.spans ?? []).map((span, index) => ({ ...span, index }));
  drawList("entities", [...Map.groupBy(spans, (span) => span.entity_id).values()], entity, "Nothing is marked.");
  drawList("history", record.history.toReversed(), historyItem, "None yet.");
}

export const describeDecision = ({ action, text, label }) => [
  actionName(action),
  text && " ",
  text && make("q", {}, quote(text, 60)),
  label && ` as ${labelName(label)}`,
];

function resultNote({ result, paraphrased, wording_kept: kept }) {
  if (!result) return "could not be built";
  if (!paraphrased) return "wording kept";
  return kept === null ? "paraphrased" : `paraphrased, ${Math.round(100 * kept)}% of phrases kept`;
}

function drawList(id, entries, itemOf, whenEmpty) {
  const items = entries.slice(0, MOST_LISTED).map(itemOf);
  const rest = entries.length - items.length;
  const closing = rest ? `and ${number(rest)} more` : !entries.length && whenEmpty;
  fill($(id), [...items, closing && make("li.quiet", {}, closing)]);
}

function findingItem(finding, onclick) {
  const advice = finding.advice.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));
  return make(
    `li.finding.${finding.approvable ? "approvable" : "blocking"}`,
    { onclick },
    make("h3", {}, reasonName(finding.reason), !finding.approvable && make("small", {}, "needs an edit")),
    make("p", {}, finding.explanation),
    finding.text && make("blockquote", {}, quote(finding.text)),
    finding.detail && make("p", {}, quote(finding.detail, 600)),
    make("p.quiet", {}, ...advice),
  );
}

function entityItem(record, mentions, colours, onclick) {
  const first = mentions.reduce((best, span) => (span.end - span.start > best.end - best.start ? span : best));
  return make(
    `li.entity.${colours.get(first.entity_id)}`,
    { onclick },
    make("p", {}, quote(record.replaced[first.index])),
    make("small", {}, labelName(first.label), mentions.length > 1 && ` ×${number(mentions.length)}`),
    make("p.synthetic", {}, quote(textOf(record, { ...first, side: "result" }))),
  );
}

function historyItem(decision) {
  const when = new Date(decision.when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return make(
    "li.decision",
    {},
    make("p", {}, ...describeDecision(decision)),
    make("p.quiet", {}, `${decision.who} · ${when}`),
  );
}
