// The page's state, and the commands that change it.

import { api } from "./api.js";
import { drawConversation, drawRuler } from "./conversation.js";
import { $, fill, make, toast } from "./dom.js";
import { onKeys } from "./keys.js";
import { List } from "./list.js";
import { describeDecision, drawNotes } from "./notes.js";
import { Pointer } from "./pointer.js";
import { counted, labelName, number } from "./words.js";

const POLL_MILLISECONDS = 1500;
const ON_TEXT = ["mark", "harmless", "harmless-everywhere"];
const FINAL = ["approve", "drop"];

const { name, who, labels } = await api.run();
const pointer = new Pointer(drawButtons);
const list = new List(inTurn, open);
let record = null;
let justLeft = null; // the record that an approval or a drop moved on from; Undo goes back to it
let lastWork = Promise.resolve();
let deciding = false;

/** Work runs in the order in which it was asked for, so that a slow answer never overwrites a later one. */
function inTurn(work) {
  return (lastWork = lastWork.then(work).catch((error) => toast("error", error.message)));
}

async function open(id) {
  justLeft = null;
  $("toast").hidden = true; // its "undo" was about the record before
  show(id ? await api.show(id) : null);
}

function show(next) {
  const scrolled = next && next.id === record?.id ? $("conversation").scrollTop : 0;
  record = next;
  $("record").hidden = !record;
  $("empty").hidden = Boolean(record);
  list.highlight(record?.id);
  history.replaceState(null, "", record ? `#${record.id}` : location.pathname);
  pointer.reset(record);
  if (!record) return drawEmpty();
  drawNotes(record, pointer);
  drawConversation(record);
  $("conversation").scrollTop = scrolled;
  if (record.status === "held" && record.findings.length) {
    const firstInText = record.findings.findIndex((finding) => finding.places.length);
    pointer.atFinding(Math.max(0, firstInText));
  }
  if (!document.activeElement.matches("input, select")) $("conversation").focus();
}

function drawEmpty() {
  const finished = list.filter.status === "held" && !list.counts.held;
  const released = `The release has ${counted(list.counts.released, "record")}. Browse them under Released, or publish.`;
  $("empty").firstChild.textContent = finished ? "Nothing is held" : "No records here";
  $("empty").lastChild.textContent = finished ? released : list.isNarrowed ? "Try a wider filter." : "";
}

function isOpen(action) {
  if (action === "undo" && justLeft) return true;
  if (action === "type") return isOpenOnRecord("mark");
  return isOpenOnRecord(action) && (!ON_TEXT.includes(action) || Boolean(pointer.at?.target));
}

const isOpenOnRecord = (action) => Boolean(record?.actions.includes(action));

function drawButtons() {
  for (const button of $("record").querySelectorAll("button")) {
    const { command, label } = button.dataset;
    button.disabled = !isOpen(command ?? "mark");
    if (label) button.classList.toggle("suggested", label === pointer.at?.label);
    if (command === "approve") button.hidden = record?.status === "released";
    if (command === "pull-back") button.hidden = record?.status !== "released";
  }
  const onSpan = pointer.at?.kind === "Span";
  $("here").textContent = onSpan ? "Remove span" : "Harmless here";
  $("everywhere").textContent = onSpan ? "Remove everywhere" : "Harmless everywhere";
}

/** A decision is about the record on the screen, so one made while another is on its way is ignored, not queued. */
function decide(action, details = {}) {
  pointer.followSelection();
  if (deciding || !(details.target || isOpen(action))) return explainRefusal(action);
  const subject = (action === "undo" && justLeft) || record;
  const decision = { action, ...(ON_TEXT.includes(action) && { target: pointer.at?.target }), ...details };
  deciding = true;
  document.body.ariaBusy = true;
  const seen = record;
  inTurn(() => record === seen && save(subject, decision)).then(() => {
    deciding = false;
    document.body.ariaBusy = false;
  });
  inTurn(watchRelease);
}

function explainRefusal(action) {
  if (deciding || !record) return;
  if (action === "approve" && record.status === "held")
    toast("error", "A finding needs an edit. Approval cannot settle it.");
  else if (ON_TEXT.includes(action) && isOpenOnRecord(action))
    toast("error", "Select some text first, or press m to type it.");
}

async function save(subject, decision) {
  let saved;
  try {
    saved = await api.decide(subject, decision);
  } catch (error) {
    if (error.status === 409) await open(subject.id);
    throw error;
  }
  const effect = make("small", {}, `${saved.id.slice(0, 6)} is ${saved.status}`);
  if (decision.action === "undo") toast(saved.status, "Undone: ", ...describeDecision(subject.history.at(-1)), effect);
  else toast(saved.status, ...describeDecision(saved.history.at(-1)), effect, make("kbd", {}, "u"), "undo");
  const movesOn = FINAL.includes(decision.action) && saved.status !== "held";
  const nextId = movesOn ? ((await list.neighbour(1)) ?? (await list.neighbour(-1))) : null;
  const next = nextId ? await api.show(nextId) : saved;
  justLeft = nextId ? saved : null;
  show(next);
}

const go = (step) =>
  inTurn(async () => {
    const id = await list.neighbour(step);
    if (id) await open(id);
    else if (list.rows.length === 1 && list.rows[0].left) list.narrow({});
  });

function typeValue() {
  if (!isOpen("type")) return;
  $("typed-text").value = pointer.at?.text ?? "";
  $("typed-label").value = pointer.at?.label ?? labels[0];
  $("typing").showModal();
  $("typed-text").select();
}

const COMMANDS = {
  next: () => go(1),
  previous: () => go(-1),
  "next-finding": () => record && pointer.stepFinding(1),
  "previous-finding": () => record && pointer.stepFinding(-1),
  "next-span": () => record && pointer.stepSpan(1),
  "previous-span": () => record && pointer.stepSpan(-1),
  type: typeValue,
  search: () => $("search").select(),
  help: () => $("help").showModal(),
  clear: () => pointer.clear(),
};
const perform = (command) => (command in COMMANDS ? COMMANDS[command]() : decide(command));

let lastVersions;

async function watchRelease() {
  const release = await api.release().catch((error) => ({ state: "stopped", error: error.message }));
  const waiting = counted(release.decisions - release.applied || 0, "decision");
  $("release").className = release.state;
  $("release").title = $("release").textContent = {
    current: "Release is up to date",
    updating: `Updating the release with ${waiting}`,
    unfinished: "The build is not finished, so there is no current release",
    failed: `Release not updated. ${release.error}`,
    stopped: release.error,
  }[release.state];
  $("retry").hidden = release.state !== "failed";
  if (release.state === "stopped") return;
  const versions = `${release.applied} ${release.decisions}`;
  if (lastVersions && lastVersions !== versions) inTurn(() => list.reload(record));
  lastVersions = versions;
}

$("run-name").textContent = name;
$("run-name").title = `Decisions are saved as ${who}`;
fill(
  $("typed-label"),
  labels.map((label) => new Option(labelName(label), label)),
);
fill(
  $("labels"),
  labels.map((label, index) => {
    const button = make(
      "button",
      { onclick: () => decide("mark", { label }) },
      make("kbd", {}, number(index + 1)),
      labelName(label),
    );
    button.dataset.label = label;
    return button;
  }),
);
for (const button of document.querySelectorAll("[data-command]")) {
  const { command } = button.dataset;
  // The second half of a double click would fall on the next record.
  button.onclick = ({ detail: clicks }) => (clicks < 2 || !FINAL.includes(command)) && perform(command);
}
$("record").querySelector(".tools").onmousedown = (event) => event.preventDefault(); // keeps the selection
$("typing").firstElementChild.onsubmit = ({ submitter }) => {
  if (submitter.value) decide("mark", { target: $("typed-text").value, label: $("typed-label").value });
};
$("retry").onclick = () => inTurn(() => api.retryRelease().then(() => toast("updating", "Trying again")));
onKeys((command, repeated) => {
  if (repeated && !(command in COMMANDS)) return; // a held key must not approve a run of records unseen
  if (typeof command === "number") decide("mark", { label: labels[command - 1] });
  else perform(command);
});
window.onhashchange = () => inTurn(() => open(location.hash.slice(1)));
new ResizeObserver(drawRuler).observe($("conversation"));

await inTurn(async () => {
  const linked = location.hash && (await api.show(location.hash.slice(1)).catch(() => null));
  if (linked) list.filter.status = linked.status;
  await list.reload();
  if (linked) show(linked);
  else if (list.counts.held) await open(list.rows[0].id);
  else list.narrow({ status: "released" });
});
await watchRelease();
setInterval(() => document.hidden || watchRelease(), POLL_MILLISECONDS);
