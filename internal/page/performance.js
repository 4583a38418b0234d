// The rate, the delay, the drops, the time that each stage takes, and the camera's own motion.

import { byId, compass, setText } from "./dom.js";

/** @import {Figures, Report} from "./api.js" */

/** Numbers that change more often than this, in milliseconds, cannot be read. */
const readingTime = 400;
let shownAt = Number.NEGATIVE_INFINITY;

/** @param {Figures | undefined} figures */
export function showPerformance(figures) {
  if (figures && performance.now() - shownAt < readingTime) return;
  shownAt = performance.now();
  const live = figures?.state === "online" ? figures : undefined;
  setText(byId("rate"), live ? live.rate.toFixed(1) : "–");
  setText(byId("delay"), live ? live.delay_ms.toFixed(0) : "–");
  setText(byId("dropped"), live ? `${(100 * live.drop_share).toFixed(0)}%` : "–");
  byId("dropped").classList.toggle("warn", (live?.drop_share ?? 0) >= 0.005);
  setText(byId("size"), live ? `${live.width} × ${live.height}` : "");
  showCameraMotion(live?.report);
  // The rows are always there, or the controls below would jump when the first figures come.
  for (const row of byId("stages").querySelectorAll("div")) {
    const ms = live?.stages_ms[row.dataset.stage ?? ""] ?? 0;
    // A full bar is all the time that there is for one frame.
    row.style.setProperty("--share", `${(ms * (live?.rate ?? 0)) / 10}%`);
    setText(row.children[2], live ? `${ms.toFixed(1)} ms` : "–");
  }
}

/** @param {Report | null | undefined} report */
function showCameraMotion(report) {
  const { dx, dy, zoom, roll } = report?.camera ?? { dx: 0, dy: 0, zoom: 0, roll: 0 };
  // The report has the picture's motion. The camera pans and rolls the other way.
  const pan = Math.hypot(dx, dy);
  /** @type {[id: string, change: number, unit: string, way: string][]} */
  const rows = [
    ["pan", pan, "px/s", compass((Math.atan2(-dy, -dx) * 180) / Math.PI)],
    ["zoom", 100 * Math.abs(zoom), "%/s", zoom > 0 ? "in" : "out"],
    ["roll", Math.abs(roll), "°/s", roll > 0 ? "↺" : "↻"],
  ];
  for (const [id, change, unit, way] of rows) {
    const rate = report ? change / report.dt : 0;
    setText(byId(id), report ? `${rate < 0.5 ? 0 : `${way} ${rate.toFixed(1)}`} ${unit}` : "–");
  }
}
