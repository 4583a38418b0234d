// The rate, the delay, the drops and the time that each stage takes.

import { byId, html, setText } from "./dom.js";

/** @import {Figures} from "./api.js" */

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
  byId("stages").replaceChildren(
    ...Object.entries(figures?.stages_ms ?? {}).map(([stage, ms]) => {
      // A full bar is all the time that there is for one frame.
      const bar = html("i");
      bar.style.setProperty("--share", `${(ms * (live?.rate ?? 0)) / 10}%`);
      return html(
        "div",
        {},
        html("span", {}, stage),
        bar,
        html("output", { ariaLive: "off" }, live ? `${ms.toFixed(1)} ms` : "–"),
      );
    }),
  );
}
