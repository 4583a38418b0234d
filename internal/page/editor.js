// The list of zones, lines and masks, and their editing by mouse, pen or finger.

import { call } from "./api.js";
import { byId, compass, digits, html, inputById, setText, swatch, toast } from "./dom.js";
import { drawShapes, shapeColour, toLayout, toShapes } from "./shapes.js";
import { selectView } from "./stage.js";

/** @import {Point, Report, Setup} from "./api.js" */
/** @import {Shape} from "./shapes.js" */

const tile = byId("tile");
const list = byId("shape-list");

/** Two places closer than this on the screen, in pixels, count as one. */
const nearby = 12;

/** @type {Setup | undefined} */
let setup;
/** @type {Shape[]} */
let shapes = [];
/** The revision of the layout that is being edited, or 0 if none is. */
let editing = 0;
/** @type {Shape | undefined} */
let unfinished;
/** @type {{shape: Shape, corner?: number, from: Point, start: Point[]} | undefined} With no corner it moves the whole. */
let drag;

/** @param {Setup} latest */
export function showLayout(latest) {
  const keepEdits = editing && setup?.name === latest.name;
  setup = latest;
  if (!keepEdits) stopEditing();
}

/** Asks before unsaved shapes are lost. */
export function mayLeave() {
  return !hasChanges() || confirm("Discard the changes to this camera's zones?");
}

function hasChanges() {
  return editing > 0 && setup !== undefined && JSON.stringify(shapes) !== JSON.stringify(toShapes(setup.layout));
}

addEventListener("beforeunload", (event) => hasChanges() && event.preventDefault());

function stopEditing() {
  editing = 0;
  unfinished = drag = undefined;
  shapes = setup ? toShapes(setup.layout) : [];
  refresh();
}

function startEditing() {
  editing ||= setup?.layout.revision ?? 0;
  if (byId("screen").dataset.view === "mosaic") selectView("source");
  byId("viewer").scrollIntoView({ block: "nearest" });
  refresh();
}

function draw() {
  drawShapes(editing || inputById("show-shapes").checked ? shapes : [], Boolean(editing), unfinished);
}

function refresh() {
  draw();
  byId("screen").classList.toggle("editing", Boolean(editing));
  byId("drawing").hidden = !editing;
  byId("edit").hidden = Boolean(editing) || shapes.length === 0;
  byId("finish-shape").hidden = !unfinished || unfinished.points.length < 3;
  let hint = "Drag a shape or its corners. Drag a small dot to add a corner; drop one on its neighbour to remove it.";
  if (unfinished) hint = `Click or tap each corner of the ${unfinished.kind}, then the first again.`;
  if (unfinished?.kind === "line")
    hint = "Click or tap the two ends of the line. Its arrow shows which way is forward.";
  setText(byId("drawing-hint"), hint);
  list.replaceChildren(...shapes.map(row));
  if (!editing && !shapes.some(({ kind }) => kind === "zone")) {
    list.append(
      html("li", {}, swatch("var(--accent)"), html("span", {}, "The whole frame"), html("output", { ariaLive: "off" })),
    );
  }
}

/**
 * @param {Shape} shape
 * @param {number} index
 */
function row(shape, index) {
  const item = html("li", {}, swatch(shapeColour(shape, index), shape.kind));
  if (!editing) {
    item.append(html("span", {}, shape.name), html("output", { ariaLive: "off" }));
    return item;
  }
  const name = html("input", { type: "text", value: shape.name, disabled: shape.kind === "mask", ariaLabel: "Name" });
  name.addEventListener("input", () => {
    shape.name = name.value.trim();
    draw();
  });
  item.append(name);
  if (shape.kind === "line") {
    const onclick = () => {
      shape.points.reverse();
      draw();
    };
    item.append(html("button", { type: "button", title: "Swap forward and backward", onclick }, "Flip"));
  }
  item.append(html("button", { type: "button", className: "quiet", onclick: () => remove(shape) }, "Delete"));
  return item;
}

/** @param {Report | null} report */
export function showReport(report) {
  if (editing) return;
  for (const [i, output] of list.querySelectorAll("output").entries()) {
    const { kind, name } = shapes[i] ?? { kind: "zone", name: report?.zones[0].name };
    const zone = kind === "zone" ? report?.zones.find((state) => state.name === name) : undefined;
    const line = kind === "line" ? report?.lines.find((count) => count.name === name) : undefined;
    let text = kind === "mask" ? "ignored" : "–";
    if (line) text = `${line.forward} forward · ${line.backward} back`;
    if (zone) text = "still";
    if (zone?.share) {
      text = `${Math.ceil(100 * zone.share)}% · ${digits(zone.mean_speed, 2)} ${report?.unit} ${compass(zone.direction)}`;
    }
    setText(output, text);
    byId("shapes").children[i]?.classList.toggle("active", Boolean(zone?.active));
  }
}

/** @param {Shape["kind"]} kind */
function add(kind) {
  finish();
  let number = 1;
  while (shapes.some(({ name }) => name === `${kind} ${number}`)) number++;
  unfinished = { kind, name: `${kind} ${number}`, points: [] };
  shapes.push(unfinished);
  // In the order of a saved layout, shapes keep their colours when they are saved.
  const order = ["zone", "line", "mask"];
  shapes.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  startEditing();
}

/** @param {Shape} shape */
function remove(shape) {
  shapes = shapes.filter((other) => other !== shape);
  if (shape === unfinished) unfinished = undefined;
  refresh();
}

/** Ends the shape that is being drawn, or drops it if it has too few corners. */
function finish() {
  if (unfinished && unfinished.points.length < (unfinished.kind === "line" ? 2 : 3)) remove(unfinished);
  unfinished = undefined;
  refresh();
}

async function save() {
  if (!setup) return;
  finish();
  const { name, saves } = setup;
  try {
    const saved = await (await call(name, "layout", toLayout(shapes, editing))).json();
    toast(
      saves ? "Saved to the config file." : "In use until adaflow stops. Start it with --config FILE to keep zones.",
    );
    if (setup.name !== name) return;
    setup.layout = saved.layout;
    stopEditing();
  } catch (error) {
    toast(error);
  }
}

/** @param {number} share */
const tidy = (share) => Number(Math.min(Math.max(share, 0), 1).toFixed(4));

/**
 * @param {PointerEvent} event
 * @returns {Point}
 */
function placeOf(event) {
  const { left, top, width, height } = tile.getBoundingClientRect();
  return [tidy((event.clientX - left) / width), tidy((event.clientY - top) / height)];
}

/**
 * @param {Point} a
 * @param {Point | undefined} b
 */
const near = (a, b) => b && Math.hypot((a[0] - b[0]) * tile.clientWidth, (a[1] - b[1]) * tile.clientHeight) < nearby;

/** @param {Point} at */
function addCorner(at) {
  if (!unfinished) return;
  const { kind, points } = unfinished;
  const again = near(at, points[0]) || near(at, points.at(-1));
  if (!again) points.push(at);
  if (kind === "line" ? points.length === 2 : again && points.length >= 3) finish();
  else refresh();
}

tile.addEventListener("pointerdown", (event) => {
  if (!editing || event.button !== 0 || !event.isPrimary) return;
  // Drawing replaces the element under the pointer, so the tile takes the events that follow.
  tile.setPointerCapture(event.pointerId);
  const from = placeOf(event);
  if (unfinished) return addCorner(from);
  const target = /** @type {SVGElement} */ (event.target);
  const shape = shapes[Number(target.closest("g")?.dataset.shape)];
  if (!shape) return;
  const { corner, insert } = target.dataset;
  if (insert) shape.points.splice(Number(insert), 0, from);
  const handle = insert ?? corner;
  drag = { shape, corner: handle === undefined ? undefined : Number(handle), from, start: [...shape.points] };
});

tile.addEventListener("pointermove", (event) => {
  if (!drag || !event.isPrimary) return;
  const { shape, corner, from, start } = drag;
  const at = placeOf(event);
  if (corner === undefined) {
    const [dx, dy] = [0, 1].map((axis) => {
      const places = start.map((point) => point[axis]);
      return Math.min(Math.max(at[axis] - from[axis], -Math.min(...places)), 1 - Math.max(...places));
    });
    shape.points = start.map(([x, y]) => [tidy(x + dx), tidy(y + dy)]);
  } else shape.points[corner] = at;
  draw();
});

tile.addEventListener("pointerup", (event) => {
  if (!event.isPrimary) return;
  if (unfinished?.kind === "line" && unfinished.points.length === 1) addCorner(placeOf(event)); // drawn in one stroke
  if (drag?.corner !== undefined && !near(placeOf(event), drag.from)) {
    const { corner, shape } = drag;
    const { points } = shape;
    const neighbours = [points.at(corner - 1), points[(corner + 1) % points.length]];
    if (points.length > 3 && neighbours.some((other) => near(points[corner], other))) points.splice(corner, 1);
  }
  drag = undefined;
  draw();
});

tile.addEventListener("pointercancel", () => {
  drag = undefined;
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && unfinished) remove(unfinished);
});

for (const kind of /** @type {const} */ (["zone", "line", "mask"])) {
  byId(`add-${kind}`).addEventListener("click", () => add(kind));
}
byId("edit").addEventListener("click", startEditing);
byId("finish-shape").addEventListener("click", finish);
byId("discard").addEventListener("click", stopEditing);
byId("save").addEventListener("click", save);
byId("show-shapes").addEventListener("change", draw);
new ResizeObserver(draw).observe(tile);
