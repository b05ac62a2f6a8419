// The pointer and the arrow keys on the image: they draw a box, or else move the image.

import * as camera from "./camera.js";
import { byId } from "./dom.js";

const screen = byId("screen");
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEPS_ACROSS = 80;
const PAN_STEP = 40;

let box = null;
let corner = null;
let finished = null;

export const drawing = () => Boolean(finished);

export function placeRectangle(rectangle, sides) {
  ["x", "y", "width", "height"].forEach((name, at) => rectangle.setAttribute(name, sides?.[at] ?? 0));
}

/** Start drawing. Resolves to x, y, width and height in the file's pixels, or to null. */
export function drawBox() {
  const side = Math.min(...camera.imageSize()) / 4;
  return new Promise((resolve) => {
    finished = resolve;
    show([...camera.middle().map((at) => at - side / 2), side, side]);
    screen.focus();
  });
}

export function stop(result = null) {
  finished?.(result?.map(Math.round) ?? null);
  finished = corner = null;
  show(null);
}

function show(sides) {
  placeRectangle(byId("sketch"), (box = sides));
  screen.classList.toggle("drawing", drawing());
  byId("draw").ariaPressed = `${drawing()}`;
}

function between([x, y], [otherX, otherY]) {
  return [Math.min(x, otherX), Math.min(y, otherY), Math.abs(x - otherX), Math.abs(y - otherY)];
}

screen.onpointerdown = (event) => {
  if (event.button !== 0) return;
  screen.setPointerCapture(event.pointerId);
  if (drawing()) corner = camera.pixelAt(event);
};
screen.onpointermove = (event) => {
  if (corner) show(between(corner, camera.pixelAt(event)));
  else if (screen.hasPointerCapture(event.pointerId)) camera.pan(event.movementX, event.movementY);
};
screen.onpointerup = (event) => {
  if (corner) stop(between(corner, camera.pixelAt(event)));
};
screen.onkeydown = ({ key, shiftKey }) => {
  if (key === "Enter" && drawing()) stop(box);
  if (!(key in ARROWS)) return;
  if (!drawing()) return camera.pan(...ARROWS[key].map((sign) => -sign * PAN_STEP));
  const step = camera.imageSize()[0] / KEY_STEPS_ACROSS;
  const [across, down] = ARROWS[key].map((sign) => sign * step);
  const [x, y, width, height] = box;
  const resized = [x, y, Math.max(width + across, step), Math.max(height + down, step)];
  show(shiftKey ? resized : [x + across, y + down, width, height]);
};
