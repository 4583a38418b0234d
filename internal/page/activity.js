// The list of events, newest first.

import { byId, compass, digits, html, swatch } from "./dom.js";

/** @import {MotionEvent} from "./api.js" */

const list = byId("events");
const mostShown = 100;

export function clearEvents() {
  list.replaceChildren();
}

/**
 * @param {MotionEvent[]} events Oldest first.
 * @param {boolean} nameCameras
 */
export function addEvents(events, nameCameras) {
  for (const event of events.slice(-mostShown)) {
    const [tone, what, detail] = describe(event);
    const text = nameCameras ? `${event.source}: ${what}` : what;
    const at = new Date(event.at);
    const time = html("time", { dateTime: event.at, title: at.toLocaleString() }, at.toTimeString().slice(0, 8));
    const title = event.reason ?? text;
    list.prepend(
      html("li", { title }, time, swatch(`var(--${tone})`), html("span", {}, text), html("output", {}, detail)),
    );
  }
  while (list.childElementCount > mostShown) list.lastChild?.remove();
}

/**
 * @param {MotionEvent} event
 * @returns {[tone: string, what: string, detail: string]}
 */
function describe({ type, zone, line, way, speed, unit, direction, duration }) {
  const motion = speed === undefined ? "" : `${compass(direction ?? 0)} ${digits(speed)} ${unit}`;
  switch (type) {
    case "motion_start":
      return ["warn", `Motion in ${zone}`, motion];
    case "motion_end":
      return ["muted", `Quiet in ${zone}`, `after ${(duration ?? 0).toFixed(1)} s`];
    case "crossing":
      return ["accent", `Crossed ${line}${way === "backward" ? " back" : ""}`, motion];
    case "offline":
      return ["bad", "Camera offline", ""];
    case "online":
      return ["good", "Camera online", ""];
    default:
      return ["muted", "Scene changed", ""];
  }
}
