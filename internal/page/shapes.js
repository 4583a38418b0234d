// Zones, lines and masks in one form, and how they are drawn on the picture.

import { byId, colourOf, svg } from "./dom.js";

/** @import {Layout, Point, Zone} from "./api.js" */
/** @typedef {{kind: "zone" | "line" | "mask", name: string, points: Point[], zone?: Zone}} Shape */

/**
 * @param {Layout} layout
 * @returns {Shape[]} Copies, which may be changed.
 */
export function toShapes({ zones, lines, masks }) {
  return structuredClone([
    ...zones.map((zone) => /** @type {Shape} */ ({ kind: "zone", name: zone.name, points: zone.points, zone })),
    ...lines.map(({ name, from, to }) => /** @type {Shape} */ ({ kind: "line", name, points: [from, to] })),
    ...masks.map((points, i) => /** @type {Shape} */ ({ kind: "mask", name: `mask ${i + 1}`, points })),
  ]);
}

/**
 * @param {Shape[]} shapes
 * @param {number} revision
 * @returns {Layout}
 */
export function toLayout(shapes, revision) {
  const all = (/** @type {string} */ kind) => shapes.filter((shape) => shape.kind === kind);
  return {
    revision,
    zones: all("zone").map(({ zone, name, points }) => ({ ...zone, name, points })),
    lines: all("line").map(({ name, points: [from, to] }) => ({ name, from, to })),
    masks: all("mask").map(({ points }) => points),
  };
}

/**
 * @param {Shape} shape
 * @param {number} index
 */
export const shapeColour = (shape, index) => (shape.kind === "mask" ? "#aab4c3" : colourOf(index));

/**
 * Draws a group for each shape. Handles carry the index of their corner, or of the corner that they would add.
 * @param {Shape[]} shapes
 * @param {boolean} editable
 * @param {Shape} [unfinished] The shape that is being drawn.
 */
export function drawShapes(shapes, editable, unfinished) {
  const { clientWidth: width, clientHeight: height } = byId("tile");
  const groups = shapes.map((shape, index) => {
    const points = shape.points.map(([x, y]) => [x * width, y * height]);
    const closed = shape.kind !== "line" && shape !== unfinished;
    const group = svg(
      "g",
      { class: shape.kind, color: shapeColour(shape, index), "data-shape": index },
      svg(closed ? "polygon" : "polyline", { class: "outline", points: points.join(" ") }),
    );
    if (shape.kind === "line" && points.length === 2) group.append(forwardArrow(points));
    if (shape.kind !== "mask" && points.length > 0) {
      const [x, y] = points.reduce((a, b) => (a[0] + 2 * a[1] < b[0] + 2 * b[1] ? a : b));
      const place = { x: Math.min(x + 7, width - 7 * shape.name.length), y: y > 20 ? y - 8 : y + 16 };
      group.append(svg("text", place, shape.name));
    }
    for (const [i, [x, y]] of editable && closed ? points.entries() : []) {
      const [nextX, nextY] = points[(i + 1) % points.length];
      group.append(
        svg("circle", { class: "midpoint", cx: (x + nextX) / 2, cy: (y + nextY) / 2, r: 3, "data-insert": i + 1 }),
      );
    }
    if (editable) group.append(...points.map(([cx, cy], i) => svg("circle", { cx, cy, r: 5, "data-corner": i })));
    return group;
  });
  byId("shapes").replaceChildren(...groups);
}

/**
 * Points the way that counts as forward: to the right, for someone who looks along the line.
 * @param {number[][]} ends
 */
function forwardArrow([[x0, y0], [x1, y1]]) {
  const degrees = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
  const transform = `translate(${(x0 + x1) / 2} ${(y0 + y1) / 2}) rotate(${degrees})`;
  return svg("path", { class: "arrow", d: "M0 0V16M-5 11l5 5 5-5", transform });
}
