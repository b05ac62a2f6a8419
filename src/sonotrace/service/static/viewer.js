// The image, its frames, and the mark on the mass. The mark is only ever on the assessed frame.

import * as camera from "./camera.js";
import { byId } from "./dom.js";
import * as server from "./server.js";
import { drawing, placeRectangle } from "./sketch.js";

const slider = byId("frame");

let scan = null;
let frame = null;
let visible = false;
let loading = false;

/** Return the frame on the screen, as the service wants it: null for a still. */
export const frameShown = () => (scan.frames > 1 ? frame : null);

/** Show a scan, with the picture of its assessed frame unless that is on the screen already. */
export function showScan(next, picture) {
  if (next.id !== scan?.id) camera.reset();
  scan = next;
  slider.max = scan.frames - 1;
  if (picture !== undefined) {
    slider.value = scan.frame;
    showPicture(picture, scan.frame);
  }
  showMarks();
}

export function stepFrame(step) {
  slider.valueAsNumber += step;
  followSlider();
}

export function showMarks() {
  const assessed = frame === scan.frame;
  const outline = assessed && scan.outline;
  byId("outline").setAttribute("points", outline ? outline.join(" ") : "");
  placeRectangle(byId("box"), assessed && !outline ? scan.box : null);
  byId("box").classList.toggle("drawn", Boolean(scan.pointer.box));
  byId("caption").textContent = caption(assessed);
  byId("cine").hidden = scan.frames < 2;
  byId("frame-number").value = `${frame + 1} of ${scan.frames}`;
  byId("assess-frame").disabled = assessed && Boolean(scan.decision);
  byId("draw").disabled = !visible || !["ok", "no_mass"].includes(scan.status);
  byId("automatic").hidden = scan.pointer.frame === null && !scan.pointer.box;
  if (visible) camera.aim(camera.imageSize(), scan.box);
}

function caption(assessed) {
  if (!visible) return "This image cannot be shown.";
  if (drawing()) return "Drag round the mass, or use the arrows, Shift and Enter.";
  if (!scan.decision) return "";
  if (!assessed) return `The answer is for frame ${scan.frame + 1}, not this one.`;
  if (!scan.model.locates) return "This model reads the whole image: it draws no outline, and cannot zoom to a box.";
  if (scan.pointer.box) return "Your box. A box is not an outline, so it gives no size.";
  if (!scan.outline) return "";
  return scan.size ? `Mass of about ${scan.size}` : "No size: the file gives no scale.";
}

function showPicture(picture, index) {
  frame = index;
  visible = Boolean(picture);
  byId("stage").hidden = !visible;
  if (!visible) return;
  byId("picture").replaceWith(Object.assign(picture, { id: "picture", alt: "The ultrasound image" }));
  const size = [picture.naturalWidth, picture.naturalHeight];
  byId("overlay").setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  camera.aim(size, scan.box);
}

/** Load one frame at a time, always the latest asked for. */
async function followSlider() {
  if (loading) return;
  loading = true;
  while (scan?.frames > 1 && frame !== slider.valueAsNumber) {
    const [asked, index] = [scan, slider.valueAsNumber];
    const picture = await server.picture(asked.id, index);
    if (asked === scan) showPicture(picture, index);
    showMarks();
  }
  loading = false;
}

slider.oninput = followSlider;
byId("show-outline").onclick = ({ target }) => {
  target.ariaPressed = `${!byId("overlay").classList.toggle("bare")}`;
};
