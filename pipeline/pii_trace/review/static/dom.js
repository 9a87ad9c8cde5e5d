// Elements are built from nodes and strings, never from markup, so a conversation's text stays text.

export const $ = (id) => document.getElementById(id);

/** `make("li.row.held", {title: "…"}, child, …)`. Children that are false, null or empty are left out. */
export function make(description, properties = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.filter(Boolean));
  return element;
}

/** Unlike `replaceChildren(...children)`, this takes any number of them. */
export function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
}

// Controls, and characters that hide or reorder text.
const HIDDEN = /([\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}])/u;

/** Append text, with each hidden character drawn as its code, and kept from reordering its neighbours. */
export function write(parent, text) {
  text.split(HIDDEN).forEach((part, index) => {
    if (index % 2 === 0) return writeInPieces(parent, part);
    const sign = make("span.hidden-character", {}, make("span", { hidden: true }, part));
    sign.dataset.code = part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    parent.append(sign);
  });
  return parent;
}

const LONGEST_WORD = 2000;
const WORDS = new RegExp(`\\S{1,${LONGEST_WORD}}`, "gu");

/** Wrapping a word takes a browser the square of its length, so a block of base64 is cut into paragraphs. */
function writeInPieces(parent, text) {
  let start = 0;
  for (const { 0: word, index } of text.matchAll(WORDS)) {
    if (word.length < LONGEST_WORD) continue;
    parent.append(text.slice(start, index + word.length), make("span.cut"));
    start = index + word.length;
  }
  if (start < text.length) parent.append(text.slice(start));
}

/** A short quotation that keeps its own direction within a line. */
export const quote = (text, most = 120) =>
  write(make("bdi"), text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text);

let toastTimer;

export function toast(kind, ...children) {
  $("toast").className = `toast ${kind}`;
  $("toast").hidden = false;
  fill($("toast"), children);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), kind === "error" ? 8000 : 3500);
}
