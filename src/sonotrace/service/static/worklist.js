// The list of scans. A correction changes a line but not the order, so that no scan is skipped.

import { byId, element, fill } from "./dom.js";
import { percent, state } from "./words.js";

let rows = [];
let current = null;

export const has = (id) => rows.some((row) => row.id === id);
export const waiting = () => rows.filter((row) => row.status === "waiting").length;

/** Return the id that lies `step` lines from the open scan, if there is one. */
export const neighbour = (step) => rows[rows.findIndex((row) => row.id === current) + step]?.id;

export function showAll(sorted) {
  rows = sorted;
  fill(byId("worklist"), ...rows.map(line));
  byId("tally").textContent = tally();
}

export function showOne(scan) {
  const place = rows.findIndex((row) => row.id === scan.id);
  if (place < 0) return;
  rows[place] = scan;
  fill(byId("worklist").children[place], line(scan).firstChild);
}

export function mark(id) {
  const previous = byId(`row-${current}`);
  const next = byId(`row-${(current = id)}`);
  if (previous) Object.assign(previous, { ariaCurrent: "false", tabIndex: -1 });
  if (!next) return;
  Object.assign(next, { ariaCurrent: "true", tabIndex: 0 }).scrollIntoView({ block: "nearest" });
  if (previous === document.activeElement) next.focus();
}

function tally() {
  if (waiting()) return `Assessed ${rows.length - waiting()} of ${rows.length}…`;
  return rows.length > 1 ? `${rows.length} scans, most suspicious first` : "";
}

function line(row) {
  const open = row.id === current;
  const button = element(
    "button",
    { id: `row-${row.id}`, value: row.id, title: row.name, ariaCurrent: `${open}`, tabIndex: open ? 0 : -1 },
    element("span", { className: "name" }, element("bdi", {}, row.name)),
    element("span", { className: "probability" }, row.decision && percent(row.probability)),
    element("span", { className: `state ${row.decision ?? "quiet"}` }, state(row)),
    element("span", { className: "reviewed" }, row.reviewed && "✓ reviewed"),
  );
  return element("li", {}, button);
}
