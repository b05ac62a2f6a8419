// The shortcuts, and the list of them that "?" opens.

import * as camera from "./camera.js";
import { byId, element } from "./dom.js";
import { say } from "./message.js";
import * as sketch from "./sketch.js";
import { stepFrame } from "./viewer.js";
import { neighbour } from "./worklist.js";

// While a scan loads, the last one's controls are inert, and a key must not reach them either.
const press = (id) => () => !byId(id).closest("[hidden], [inert]") && byId(id).click();
const step = (lines) => () => byId(`row-${neighbour(lines)}`)?.click();
const suggested = () => document.querySelector(".descriptor.suggested");
const confirm = () => (document.activeElement.closest(".descriptor") ?? suggested())?.querySelector("button").click();

function focusRow(row) {
  if (row?.closest("details")) row.closest("details").open = true;
  row?.querySelector("select").focus();
}

const digits = [1, 2, 3, 4, 5, 6, 7].map((n) => [n, () => focusRow(document.querySelectorAll(".descriptor")[n - 1])]);

const SHORTCUTS = [
  ["J and K", "Next and previous scan", { j: step(1), k: step(-1) }],
  ["1 to 7", "Go to a descriptor; ↑ and ↓ then change it", Object.fromEntries(digits)],
  ["S", "Go to the descriptor most worth checking", { s: () => focusRow(suggested()) }],
  ["C", "Confirm the descriptor, or withdraw it", { c: confirm }],
  ["B", "Draw a box; arrows move it, Shift resizes, Enter accepts", { b: press("draw") }],
  ["U or Ctrl+Z", "Undo", { u: press("undo") }],
  ["+ and −", "Zoom", { "+": () => camera.magnify(1.3), "=": () => camera.magnify(1.3), "-": () => camera.magnify(1 / 1.3) }],
  ["[ and ]", "Darker and brighter", { "[": () => camera.brighten(-0.1), "]": () => camera.brighten(0.1) }],
  ["0", "Reset zoom and brightness", { 0: camera.reset }],
  ["O", "Show or hide the outline", { o: press("show-outline") }],
  [", and .", "Previous and next frame", { ",": () => stepFrame(-1), ".": () => stepFrame(1) }],
  ["F", "Assess this frame", { f: press("assess-frame") }],
  ["Y", "Copy the draft finding", { y: press("copy") }],
  ["A", "Add scans", { a: press("add") }],
  ["E", "Export corrections", { e: press("export") }],
  ["?", "This list", { "?": press("help") }],
];
const ACTIONS = Object.assign({}, ...SHORTCUTS.map(([, , actions]) => actions));

byId("key-list").append(...SHORTCUTS.flatMap(([keys, meaning]) => [element("dt", {}, keys), element("dd", {}, meaning)]));
byId("help").onclick = () => byId("keys").showModal();

document.onkeydown = (event) => {
  const { key, target } = event;
  if (byId("keys").open) return;
  if (key === "Escape") {
    sketch.stop();
    say("");
  } else if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) {
    if (key === "z") ACTIONS.u();
  } else if (target.closest("#worklist") && (key === "ArrowDown" || key === "ArrowUp")) {
    event.preventDefault();
    step(key === "ArrowDown" ? 1 : -1)();
  } else if (key.length === 1 && key !== " ") {
    // In a list of levels, a stray letter would choose one.
    event.preventDefault();
    ACTIONS[key.toLowerCase()]?.();
  }
};
