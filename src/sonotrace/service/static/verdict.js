// The probability, the decision, and what they rest on. Or why there are none.

import { byId, element, fill } from "./dom.js";
import { capital, percent, state } from "./words.js";

const quiet = (text) => element("p", { className: "quiet" }, text);
const caveat = (text) => text && element("p", { className: "caveat" }, capital(text));

export function showVerdict(scan) {
  const decision = element("strong", { id: "decision", className: scan.decision ?? "" }, state(scan));
  const parts = scan.decision ? answer(scan, decision) : refusal(scan, decision);
  fill(byId("verdict"), ...parts, ...scan.model.notes.map(caveat));
}

function refusal(scan, decision) {
  const remedy = scan.status === "no_mass" && quiet("If you see a mass, draw a box round it.");
  return [decision, element("p", { id: "reason" }, `No answer: ${scan.note}`), remedy];
}

function answer(scan, decision) {
  const { model, probability } = scan;
  const moved = scan.descriptors.some((descriptor) => descriptor.used);
  const gauge = element(
    "div",
    { className: `gauge ${scan.decision}`, ariaHidden: "true" },
    element("div", { className: "fill", style: { width: `${100 * probability}%` } }),
    element("div", { className: "threshold", style: { left: `${100 * model.threshold}%` } }),
  );
  return [
    element(
      "header",
      {},
      element("span", { id: "probability" }, percent(probability)),
      quiet(moved ? `was ${percent(scan.own_probability)}` : ""),
      decision,
    ),
    gauge,
    quiet(`${prevalence(model)} ${misses(model)}`),
    caveat(scan.note && `${scan.note}.`),
    caveat(scan.redirected && "This model would not choose the mass that you described. Yours is assessed."),
  ];
}

function prevalence({ cancers, images }) {
  return `Probability of malignancy, assuming a prevalence of ${percent(cancers / images, 0)}.`;
}

function misses({ threshold, missed, cancers }) {
  const subject = `The threshold of ${percent(threshold)}`;
  if (missed === null) return `${subject} misses some cancers; this model does not record how many.`;
  const share = Math.round((100 * missed) / cancers);
  return `${subject} missed ${missed} of the ${cancers} cancers (${share}%) that it was set on; expect more on new scans.`;
}
