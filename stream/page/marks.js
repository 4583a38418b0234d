// What the analysis lays over the picture: the moving regions and the heat map.

import { call, repeat } from "./api.js";
import { byId, compass, digits, inputById, svg } from "./dom.js";

/** @import {Report} from "./api.js" */

const tile = byId("tile");
const heat = /** @type {HTMLImageElement} */ (byId("heat"));

/** @param {Report | null} report */
export function drawRegions(report) {
  const { clientWidth: across, clientHeight: down } = tile;
  const regions = inputById("show-regions").checked && report ? report.regions : [];
  byId("regions").replaceChildren(
    ...regions.map(({ id, box: [left, top, right, bottom], speed, direction }) => {
      const box = {
        x: left * across,
        y: top * down,
        width: (right - left) * across,
        height: (bottom - top) * down,
        rx: 4,
      };
      const label = `${across > 700 ? `#${id} ` : ""}${compass(direction)} ${digits(speed, 2)} ${report?.unit}`;
      return svg(
        "g",
        {},
        svg("rect", { ...box, class: "halo" }),
        svg("rect", { ...box, class: "box" }),
        svg(
          "text",
          { x: Math.min(box.x + 2, across - 6 * label.length), y: box.y > 16 ? box.y - 5 : box.y + 14 },
          label,
        ),
      );
    }),
  );
}

let heatCamera = "";
let stopHeat = () => {};

/** @param {string} camera */
export function followHeat(camera) {
  heatCamera = camera;
  stopHeat();
  heat.hidden = true;
  if (!inputById("show-heat").checked) return;
  stopHeat = repeat(async (signal) => {
    const file = await call(camera, "heat")
      .then((response) => response.blob())
      .catch(() => undefined);
    if (signal.aborted) return;
    heat.hidden = !file;
    URL.revokeObjectURL(heat.src);
    if (file) heat.src = URL.createObjectURL(file);
  }, 1000);
}

byId("show-heat").addEventListener("change", () => followHeat(heatCamera));
