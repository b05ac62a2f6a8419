// Each descriptor, its controls and its push. The service does all the arithmetic.

import { byId, element, fill } from "./dom.js";
import { percent, signed, title } from "./words.js";

const PUSH_OF_A_FULL_BAR = 1.5;
const LEAST_EDIT_SHOWN = 0.02;

const quiet = (text) => element("p", { className: "quiet" }, text);

/** Show a scan's descriptors. `set(name, level)` is called with null to withdraw one. */
export function showDescriptors(scan, set) {
  const learned = scan.descriptors.filter((descriptor) => descriptor.learned);
  const others = scan.descriptors.filter((descriptor) => !descriptor.learned);
  const full = Math.max(PUSH_OF_A_FULL_BAR, ...learned.map(({ push }) => Math.abs(push)));
  const rows = (descriptors) => descriptors.map((one) => row(one, one.name === scan.check, full, set));
  const plain = quiet("This model is a plain encoder. It learned no descriptors, so it cannot say why.");
  byId("descriptors").hidden = !scan.decision;
  fill(byId("descriptors"), ...(learned.length ? [heading(), ...rows(learned), ...sums(scan)] : [plain]));
  byId("unlearned").hidden = !others.length;
  byId("unlearned").open ||= others.some(({ said }) => said);
  fill(byId("unlearned-rows"), ...rows(others));
}

function heading() {
  return element("header", {}, element("h3", {}, "Descriptors"), quiet("Push, in log-odds"));
}

function sums(scan) {
  const sum = (className, text, number) =>
    element("div", { className }, element("span", {}, text), element("span", { className: "number" }, signed(number)));
  const measured = scan.descriptors.some((one) => one.learned && !one.reported);
  return [
    sum("sum", `Base: a typical mass (${percent(scan.base_probability)})`, scan.base),
    sum("sum total", `Sum (${percent(scan.probability)})`, scan.log_odds),
    measured && quiet("* Learned from measured outlines, not from radiologists."),
  ];
}

function row(descriptor, suggested, full, set) {
  const { name, said, learned, level, push } = descriptor;
  const shown = said ?? level ?? "";
  const levels = level ? descriptor.levels : ["", ...descriptor.levels];
  const select = element(
    "select",
    { id: name, title: shown, ariaLabel: title(name), onchange: () => set(name, select.value || null) },
    ...levels.map((word) => new Option(word || "not stated", word, false, word === shown)),
  );
  const confirm = element("button", {
    id: `confirm-${name}`,
    textContent: "✓",
    title: said ? "Withdraw (C)" : "Confirm (C)",
    ariaLabel: `Confirm ${title(name)}`,
    ariaPressed: `${Boolean(said)}`,
    disabled: !shown,
    onclick: () => set(name, said ? null : shown),
  });
  const flag = said ? `✓ ${said === level ? "Confirmed" : "Set by you"}` : suggested && "▸ Check first";
  return element(
    "div",
    { className: `descriptor ${said ? "said" : ""} ${suggested ? "suggested" : ""}` },
    element("label", { htmlFor: name }, title(name).replace(" features", ""), learned && !descriptor.reported && "*"),
    select,
    confirm,
    learned && bar(push, full),
    learned && element("span", { className: "number" }, signed(push)),
    learned && element("span", { className: "flag" }, flag),
    learned && element("span", { className: "detail quiet" }, detail(descriptor)),
  );
}

function bar(push, full) {
  const style = { width: `${(50 * Math.abs(push)) / full}%` };
  return element("div", { className: "push" }, element("div", { className: push < 0 ? "down" : "up", style }));
}

function detail({ said, used, level, confidence, score, initial_level, initial_score }) {
  const sure = `${percent(confidence, 0)} confident`;
  if (!level) return said && !used ? "Exported only: the model lacks this level" : "The model does not assess this";
  if (said && !used) return `Exported only: the model lacks this level, and uses “${level}”`;
  if (said) return `Model: ${level}, ${sure}`;
  if (initial_level !== level) return `${sure} · editor changed it from “${initial_level}”`;
  if (Math.abs(score - initial_score) < LEAST_EDIT_SHOWN) return `${sure} · editor kept it`;
  return `${sure} · editor: risk ${initial_score.toFixed(2)} → ${score.toFixed(2)}`;
}
