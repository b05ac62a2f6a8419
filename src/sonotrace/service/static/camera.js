// Zoom, position and brightness. They change what the reader sees, never what the model sees.

import { byId } from "./dom.js";

const [screen, stage, zoom, brightness] = ["screen", "stage", "zoom", "brightness"].map(byId);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

let size = [1, 1];
let centre = [0.5, 0.5];
let subject = null;

const room = () => [screen.clientWidth, screen.clientHeight];
const scale = () => zoom.valueAsNumber * Math.min(room()[0] / size[0], room()[1] / size[1]);

export const imageSize = () => size;
export const middle = () => centre;

/** Take the image's size, and the box that zooming closes in on. */
export function aim(newSize, box) {
  size = newSize;
  subject = box && [box[0] + box[2] / 2, box[1] + box[3] / 2];
  place();
}

export function reset() {
  zoom.value = brightness.value = 1;
  brighten(0);
  place();
}

/** Return the image's pixel under a pointer. */
export function pixelAt({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [clientX - left, clientY - top].map((offset, axis) => clamp(offset / scale(), 0, size[axis]));
}

/** Zoom about a pixel of the image, or else towards the mass. */
export function magnify(factor, about) {
  const before = zoom.valueAsNumber;
  zoom.value = before * factor;
  const shrink = before / zoom.valueAsNumber;
  centre = about ? centre.map((at, axis) => about[axis] + (at - about[axis]) * shrink) : (subject ?? centre);
  place();
}

/** Move the image by a distance on the screen. */
export function pan(...distance) {
  centre = centre.map((at, axis) => at - distance[axis] / scale());
  place();
}

export function brighten(step) {
  brightness.value = brightness.valueAsNumber + step;
  stage.style.setProperty("--brightness", brightness.value);
}

function place() {
  if (!scale()) return;
  const reach = room().map((length, axis) => Math.min(length / scale(), size[axis]) / 2);
  centre = centre.map((at, axis) => clamp(at, reach[axis], size[axis] - reach[axis]));
  const [left, top] = centre.map((at, axis) => `${room()[axis] / 2 - at * scale()}px`);
  const [width, height] = size.map((length) => `${length * scale()}px`);
  Object.assign(stage.style, { left, top, width, height });
}

zoom.oninput = () => magnify(1);
brightness.oninput = () => brighten(0);
byId("fit").onclick = reset;
new ResizeObserver(place).observe(screen);
screen.onwheel = (event) => {
  event.preventDefault();
  magnify(Math.exp(-event.deltaY / 500), pixelAt(event));
};
