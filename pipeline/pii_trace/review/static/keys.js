// The keyboard.

const KEYS = {
  j: "next",
  k: "previous",
  n: "next-finding",
  p: "previous-finding",
  "]": "next-span",
  "[": "previous-span",
  m: "type",
  h: "harmless",
  H: "harmless-everywhere",
  r: "regenerate",
  a: "approve",
  d: "drop",
  b: "pull-back",
  u: "undo",
  "/": "search",
  "?": "help",
  Escape: "clear",
};

/** `perform` gets a command's name or a label's number, and whether the key is being held down. */
export function onKeys(perform) {
  document.onkeydown = (event) => {
    const altGraph = event.getModifierState("AltGraph"); // some keyboards need it for brackets
    const modified = (event.ctrlKey || event.metaKey || event.altKey) && !altGraph;
    if (modified || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input")) {
      if (["Enter", "Escape"].includes(event.key)) event.target.blur();
      return;
    }
    const key = keyOf(event);
    const command = /^[1-9]$/.test(key) ? Number(key) : KEYS[key];
    if (!command) return;
    event.preventDefault();
    perform(command, event.repeat);
  };
}

function keyOf({ key, code, shiftKey }) {
  // A Cyrillic or Arabic layout has no "j", so there the key in its place will do.
  const latin = /^[^\0-\x7f]/.test(key) ? (code.match(/^(?:Key|Digit)(.)$/)?.[1] ?? key) : key;
  // Only Shift makes "here" into "everywhere"; Caps Lock must not.
  return latin.length > 1 ? latin : shiftKey ? latin.toUpperCase() : latin.toLowerCase();
}
