// The open scan: showing it, and changing it. The page shows only what the service has saved.

import { showDescriptors } from "./descriptors.js";
import { byId } from "./dom.js";
import { complain, say } from "./message.js";
import * as server from "./server.js";
import * as sketch from "./sketch.js";
import { showVerdict } from "./verdict.js";
import * as viewer from "./viewer.js";
import * as worklist from "./worklist.js";

let wanted = null;
let scan = null;
let queue = Promise.resolve();

export const openId = () => wanted;

/** Run requests one after another, so that answers cannot overtake each other. */
function inTurn(task) {
  queue = queue.then(task).catch((error) => complain(error.message));
}

/** Open a scan, or none. */
export function open(id) {
  wanted = id ?? null;
  sketch.stop();
  worklist.mark(wanted);
  history.replaceState(null, "", wanted ? `#${wanted}` : location.pathname);
  byId("welcome").hidden = Boolean(wanted);
  Object.assign(byId("scan"), { hidden: !wanted, ariaBusy: "true", inert: true });
  if (wanted) inTurn(async () => id === wanted && show(await server.read(id), true));
}

async function show(next, opening = false) {
  worklist.showOne(next);
  const fresh = opening || next.frame !== scan.frame;
  const picture = fresh ? await server.picture(next.id, next.frame) : undefined;
  if (next.id !== wanted) return;
  scan = next;
  Object.assign(byId("scan"), { ariaBusy: "false", inert: false });
  byId("name").textContent = scan.name;
  byId("undo").disabled = !scan.undoable;
  byId("remove").hidden = !scan.uploaded;
  byId("draft").hidden = !scan.finding;
  byId("finding").textContent = scan.finding;
  viewer.showScan(scan, picture);
  showVerdict(scan);
  showDescriptors(scan, (name, level) => change((id) => server.describe(id, name, level)));
}

function change(request) {
  const before = scan;
  if (before?.id !== wanted) return;
  say("");
  inTurn(async () => {
    try {
      await show(await request(before.id));
    } catch (error) {
      await show(scan);
      complain(`Not saved. ${error.message}`);
    }
  });
}

function point(pointer) {
  const described = (one) => one.descriptors.some(({ said }) => said);
  const had = described(scan);
  change(async (id) => {
    const next = await server.point(id, pointer);
    if (had && !described(next)) say("Your descriptors were of another mass, and are cleared. Undo restores them.");
    return next;
  });
}

byId("undo").onclick = () => change(server.undo);
byId("assess-frame").onclick = () => point({ frame: viewer.frameShown() });
byId("automatic").onclick = () => point({});
byId("draw").onclick = async () => {
  if (sketch.drawing()) return sketch.stop();
  const drawn = sketch.drawBox();
  viewer.showMarks();
  const box = await drawn;
  viewer.showMarks();
  if (box) point({ frame: viewer.frameShown(), box });
};
byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(scan.finding);
    say("Copied.");
  } catch {
    getSelection().selectAllChildren(byId("finding"));
    say("The browser keeps the clipboard closed. The text is selected: press Ctrl+C.");
  }
};
