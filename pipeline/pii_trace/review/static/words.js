// How the run's names read on the page.

const REASONS = {
  source_value: "Source value left",
  encoded_value: "Encoded identifier",
  unmarked_identifier: "Possible identifier",
  rescan_failed: "Not fully checked",
};
const LABELS = { private_url: "URL", account_number: "Account", other_pii: "Other" };
const languageNames = new Intl.DisplayNames("en", { type: "language" });

export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll(/[_-]/g, " ");
export const reasonName = (reason) => REASONS[reason] ?? sentence(reason);
export const labelName = (label) => LABELS[label] ?? sentence(label.replace("private_", ""));
export const languageName = (code) => (/^(?!und)[a-z]{2,3}$/.test(code) ? languageNames.of(code) : "Unknown");
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const DONE = {
  mark: "Marked",
  harmless: "Harmless here:",
  "harmless-everywhere": "Harmless everywhere:",
  regenerate: "Regenerated",
  approve: "Approved",
  "pull-back": "Pulled back",
  drop: "Dropped",
};
export const actionName = (action) => DONE[action];
