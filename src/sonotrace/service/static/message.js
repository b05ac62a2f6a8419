// One line of news. An error stays until the next action, a click or Escape.

import { byId } from "./dom.js";

const SECONDS_SHOWN = 6;
let timer;

export function say(text, className = "") {
  clearTimeout(timer);
  Object.assign(byId("message"), { textContent: text, className });
  if (text && !className) timer = setTimeout(() => say(""), 1000 * SECONDS_SHOWN);
}

export const complain = (text) => say(text, "error");

byId("message").onclick = () => say("");
