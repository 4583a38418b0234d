// Measures the pixel under the pointer. A finger leaves its mark where it tapped, until it taps that mark again.

import { call, repeat } from "./api.js";
import { byId, compass, digits, setText } from "./dom.js";

/** @import {Point, Reading} from "./api.js" */

const screen = byId("screen");
const crosshair = byId("crosshair");

let camera = "";
/** @type {Point} */
let at = [0, 0];
/** @type {(() => void) | undefined} */
let stopReading;

/** @param {string} name */
export function followProbe(name) {
  camera = name;
  stop();
}

function stop() {
  stopReading?.();
  stopReading = undefined;
  crosshair.hidden = true;
  show(undefined);
}

/** @param {PointerEvent} event */
function pointAt(event) {
  const { left, top, width, height } = screen.getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  const [x, y] = shares.map((share) => Math.min(Math.max(share, 0), 0.9999));
  const tiles = screen.dataset.view === "mosaic" ? 2 : 1;
  at = [(x * tiles) % 1, (y * tiles) % 1];
  crosshair.hidden = event.pointerType === "mouse";
  Object.assign(crosshair.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  stopReading ??= repeat(async (signal) => {
    const reading = await call(camera, `probe?x=${at[0].toFixed(5)}&y=${at[1].toFixed(5)}`)
      .then((response) => response.json())
      .catch(() => undefined);
    if (!signal.aborted) show(reading);
  }, 100);
}

/** @param {Reading | undefined} reading */
function show(reading) {
  byId("probe").hidden = !reading;
  byId("probe-hint").hidden = Boolean(reading);
  if (!reading) return;
  const { x, y, u, v, speed, unit, lambda } = reading;
  const heading = Math.hypot(u, v) > 0.05 ? compass((Math.atan2(v, u) * 180) / Math.PI) : "";
  setText(byId("probe-pixel"), `${x}, ${y}`);
  setText(byId("probe-vector"), `${u.toFixed(2)}, ${v.toFixed(2)} px`);
  setText(byId("probe-speed"), `${speed < 0.001 ? 0 : digits(speed, speed < 1 ? 2 : 3)} ${unit} ${heading}`);
  setText(byId("probe-lambda"), lambda.toFixed(2));
}

screen.addEventListener("pointermove", (event) => event.pointerType === "mouse" && pointAt(event));
screen.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && stop());
screen.addEventListener("pointerup", (event) => {
  if (event.pointerType === "mouse") return;
  const { x, y, width } = crosshair.getBoundingClientRect();
  const onMark = !crosshair.hidden && Math.hypot(event.clientX - x - width / 2, event.clientY - y - width / 2) < 20;
  if (onMark || screen.classList.contains("editing")) stop();
  else pointAt(event);
});
