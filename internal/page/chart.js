// A chart of each zone's mean speed over the last minute.

import { byId, colourOf, digits, swatch } from "./dom.js";

/** @import {Figures} from "./api.js" */

const canvas = /** @type {HTMLCanvasElement} */ (byId("chart"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** The chart's width and the time for one point on it, in milliseconds. */
const span = 60_000;
const step = 250;

/** @type {Map<string, {unit: string, points: {at: number, speeds: Map<string, number>}[]}>} */
const histories = new Map();
let drawn = "";

/** @param {Figures} figures */
export function recordSpeeds({ name, report }) {
  if (!report) return;
  const at = Math.floor(performance.now() / step) * step;
  const points = (histories.get(name)?.points ?? []).filter((point) => point.at >= at - span);
  if (points.at(-1)?.at !== at) points.push({ at, speeds: new Map() });
  // A point keeps the highest speed within its time, so that brief motion shows.
  const { speeds } = points[points.length - 1];
  for (const zone of report.zones) speeds.set(zone.name, Math.max(speeds.get(zone.name) ?? 0, zone.mean_speed));
  histories.set(name, { unit: report.unit, points });
}

/** @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 1.5, 2, 3, 4, 6, 8].find((factor) => factor * power >= value) ?? 10);
}

/** @param {string} camera */
export function drawChart(camera) {
  const now = Math.floor(performance.now() / step) * step;
  if (drawn === `${camera} ${now}`) return;
  drawn = `${camera} ${now}`;

  const { unit, points } = histories.get(camera) ?? { unit: "", points: [] };
  const zones = [...(points.at(-1)?.speeds.keys() ?? [])];
  byId("chart-key").replaceChildren(unit, ...zones.flatMap((zone, i) => [swatch(colourOf(i)), zone]));
  const highest = roundUp(points.reduce((most, { speeds }) => Math.max(most, ...speeds.values()), 0) || 10);

  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [left, top, bottom] = [38, 7, height - 20];
  const x = (/** @type {number} */ at) => width - ((now - at) / span) * (width - left);
  const y = (/** @type {number} */ speed) => bottom - (speed / highest) * (bottom - top);

  const style = getComputedStyle(canvas);
  pen.font = `11px ${style.fontFamily}`;
  pen.textAlign = "right";
  for (const speed of [0, highest / 2, highest]) {
    pen.fillStyle = style.getPropertyValue("--edge");
    pen.fillRect(left, Math.round(y(speed)), width, 1);
    pen.fillStyle = style.getPropertyValue("--muted");
    pen.fillText(digits(speed), left - 8, y(speed) + 4);
  }
  for (const ago of [45, 30, 15, 0]) pen.fillText(ago ? `−${ago} s` : "now", x(now - 1000 * ago), height - 3);

  pen.lineWidth = 1.75;
  pen.lineJoin = "round";
  for (const [i, zone] of zones.entries()) {
    const [line, area] = [new Path2D(), new Path2D()];
    /** @type {{at: number, speed: number} | undefined} */
    let last;
    for (const { at, speeds } of points) {
      const speed = speeds.get(zone);
      if (speed === undefined || at < now - span) continue;
      // Time without figures stays a gap.
      if (last && at - last.at <= 1000) {
        line.lineTo(x(at), y(speed));
        area.moveTo(x(last.at), bottom);
        area.lineTo(x(last.at), y(last.speed));
        area.lineTo(x(at), y(speed));
        area.lineTo(x(at), bottom);
      } else line.moveTo(x(at), y(speed));
      last = { at, speed };
    }
    pen.fillStyle = `${colourOf(i)}14`;
    pen.fill(area);
    pen.strokeStyle = colourOf(i);
    pen.stroke(line);
  }
}
