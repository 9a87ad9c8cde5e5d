// The list of records, its filters and the progress through it.

import { api } from "./api.js";
import { $, fill, make, quote } from "./dom.js";
import { counted, labelName, languageName, number, reasonName, sentence } from "./words.js";

const PAGE = 100;
const CHOICES = { reason: reasonName, label: labelName, language: languageName };

export class List {
  filter = { status: "held", reason: "", label: "", language: "", search: "" };
  counts = {};
  rows = [];
  currentId = null;
  #total = 0;
  #items = new Map();

  /** `run` takes the work that the list's own controls ask for; `open` shows a record, or none. */
  constructor(run, open) {
    this.open = open;
    this.narrow = (change) => run(() => this.#narrow(change));
    this.choose = (id) => run(() => open(id));
    for (const name in CHOICES) $(name).onchange = ({ target }) => this.narrow({ [name]: target.value });
    let typing;
    $("search").oninput = ({ target }) => {
      clearTimeout(typing);
      typing = setTimeout(() => this.narrow({ search: target.value.trim() }), 250);
    };
    const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && run(() => this.#extend()), {
      root: $("rows-pane"),
      rootMargin: "600px",
    });
    nearEnd.observe($("rows-end"));
  }

  /** Fetch the rows again. The open record stays listed even if it no longer passes the filter. */
  async reload(current) {
    const listing = await api.list({ ...this.filter, limit: Math.max(PAGE, this.rows.length) });
    const place = this.rows.findIndex((row) => row.id === current?.id);
    const rows = listing.rows;
    this.#total = listing.total;
    if (place >= 0 && !rows.some((row) => row.id === current.id)) {
      const reasons = [...new Set(current.findings.map((finding) => finding.reason))];
      const row = { ...this.rows[place], status: current.status, reasons, left: true };
      const after = rows.findIndex((other) => (other.shard - row.shard || other.line - row.line) > 0);
      rows.splice(after < 0 ? rows.length : after, 0, row);
    }
    this.rows = rows;
    this.counts = listing.counts;
    this.#drawFilters(listing);
    this.#drawRows();
    drawProgress(listing);
  }

  /** The id of the record so many steps from the open one, if there is one. */
  async neighbour(step) {
    const place = this.rows.findIndex((row) => row.id === this.currentId) + step;
    if (place >= this.rows.length) await this.#extend();
    return this.rows[place]?.id;
  }

  highlight(id) {
    this.#items.get(this.currentId)?.item.removeAttribute("aria-current");
    this.currentId = id;
    this.#items.get(id)?.item.setAttribute("aria-current", "true");
    this.#items.get(id)?.item.scrollIntoView({ block: "nearest" });
  }

  get isNarrowed() {
    return Object.entries(this.filter).some(([name, value]) => name !== "status" && value);
  }

  async #narrow(change) {
    Object.assign(this.filter, change);
    this.rows = [];
    await this.reload();
    await this.open(this.rows[0]?.id);
  }

  get #fetched() {
    return this.rows.filter((row) => !row.left).length;
  }

  async #extend() {
    if (this.#fetched >= this.#total) return;
    const { rows } = await api.list({ ...this.filter, offset: this.#fetched, limit: PAGE });
    this.rows.push(...rows.filter((row) => !this.#items.has(row.id)));
    this.#drawRows();
  }

  #drawFilters({ counts, choices }) {
    const tabs = Object.entries(counts).map(([status, count]) => {
      const onclick = () => this.narrow({ status, reason: "", label: "", language: "" });
      const ariaPressed = status === this.filter.status;
      return make("button", { onclick, ariaPressed }, make("b", {}, number(count)), sentence(status));
    });
    fill($("tabs"), tabs);
    for (const [name, nameOf] of Object.entries(CHOICES)) {
      const chosen = this.filter[name];
      const options = Object.entries({ ...(chosen && { [chosen]: 0 }), ...choices[name] });
      fill($(name), [
        new Option(`Any ${name}`, ""),
        ...options.map(([value, count]) => new Option(`${nameOf(value)} (${number(count)})`, value)),
      ]);
      $(name).value = chosen;
      $(name).classList.toggle("chosen", Boolean(chosen));
    }
  }

  #drawRows() {
    const drawn = this.#items;
    this.#items = new Map(
      this.rows.map((row) => {
        const json = JSON.stringify(row);
        return [row.id, drawn.get(row.id)?.json === json ? drawn.get(row.id) : { json, item: this.#item(row) }];
      }),
    );
    // Only what changed is touched, which keeps a long list quick and its scroll position still.
    for (const [id, old] of drawn) if (this.#items.get(id) !== old) old.item.remove();
    let next = $("rows").firstChild;
    for (const { item } of this.#items.values()) {
      if (item === next) next = next.nextSibling;
      else $("rows").insertBefore(item, next);
    }
    $("rows-end").textContent = counted(this.#total, "record");
  }

  #item(row) {
    const more = row.reasons.length > 1 ? ` +${row.reasons.length - 1}` : "";
    const title =
      row.status === "held" && row.reasons.length ? reasonName(row.reasons[0]) + more : sentence(row.status);
    return make(
      `li.${row.status}`,
      { onclick: () => this.choose(row.id), ariaCurrent: row.id === this.currentId ? "true" : null },
      make("b", {}, title),
      make("small", {}, `${row.language} · ${row.id.slice(0, 6)}`),
      make("p", {}, quote(row.preview)),
    );
  }
}

function drawProgress({ counts, settled }) {
  const all = settled + counts.held;
  Object.assign($("progress"), { max: all || 1, value: all ? settled : 1 });
  $("progress-text").textContent = all ? `${number(settled)} of ${number(all)} settled` : "Nothing is held";
}
