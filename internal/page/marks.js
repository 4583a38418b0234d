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
  /** @type {{x: number, y: number, width: number}[]} */
  const labels = [];
  const groups = regions.map(({ id, box: [left, top, right, bottom], speed, direction }) => {
    const box = { x: left * across, y: top * down, width: (right - left) * across, height: (bottom - top) * down };
    const group = svg(
      "g",
      {},
      svg("rect", { ...box, rx: 4, class: "halo" }),
      svg("rect", { ...box, rx: 4, class: "box" }),
    );
    if (across < 420 && byId("screen").dataset.view === "mosaic") return group; // labels would hide the tile
    const text = `${across > 700 ? `#${id} ` : ""}${compass(direction)} ${digits(speed, 2)} ${report?.unit}`;
    const width = 6.5 * text.length;
    const [x, y] = [Math.min(box.x + 2, across - width), box.y > 16 ? box.y - 5 : box.y + 14];
    // A label that would run into an earlier one is left out.
    if (!labels.some((other) => Math.abs(other.y - y) < 13 && x < other.x + other.width && other.x < x + width)) {
      labels.push({ x, y, width });
      group.append(svg("text", { x, y }, text));
    }
    return group;
  });
  byId("regions").replaceChildren(...groups);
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
