// The solver's controls. Each change goes to the server at once, and the server's word is what they show.

import { call } from "./api.js";
import { byId, digits, inputById, setText, toast } from "./dom.js";

/** @import {Settings, Setup} from "./api.js" */

const form = /** @type {HTMLFormElement} */ (byId("settings"));
/** @param {string} name */
const radios = (name) => /** @type {RadioNodeList} */ (form.elements.namedItem(name));

/** @type {Setup | undefined} */
let setup;
/** @type {Record<string, Settings>} */
let presets = {};
/** @type {Map<string, Partial<Settings>>} Changes that wait for the request under way, by camera. */
const waiting = new Map();
let sending = false;
let currentScale = 100;

/** The sliders for β and the scale are logarithmic, and β's is centred on the preset's own value. */
const sliders = /** @type {const} */ (["alpha", "beta", "constant", "scale"]);
/** @param {string} name */
const logBase = (name) => ({ beta: setup && presets[setup.settings.preset].beta, scale: 1 })[name];

/**
 * @param {Setup} latest
 * @param {Record<string, Settings>} defaults
 */
export function showSettings(latest, defaults) {
  const switched = setup?.name !== latest.name;
  setup = latest;
  presets = defaults;
  // An answer to an earlier change must not pull back a slider that has moved on.
  if (switched || !sending) show(latest.settings);
}

/** @param {number} scale The automatic scale, which a fixed one starts from. */
export function noteScale(scale) {
  currentScale = scale || currentScale;
}

/** @param {Settings} settings */
function show(settings) {
  radios("preset").value = settings.preset;
  radios("rule").value = settings.static ? "constant" : "adaptive";
  inputById("auto-scale").checked = settings.scale === 0;
  inputById("stabilize").checked = settings.stabilize;
  const hidden = { alpha: settings.static, beta: settings.static, constant: !settings.static, scale: !settings.scale };
  for (const name of sliders) {
    const base = logBase(name);
    inputById(name).value = String(base ? Math.log10(settings[name] / base) : settings[name]);
    label(name, settings[name]).hidden = hidden[name];
  }
}

/**
 * Writes a slider's value beside it, and returns its label.
 * @param {string} name
 * @param {number} value
 */
function label(name, value) {
  const slider = inputById(name);
  const [min, max] = [Number(slider.min), Number(slider.max)];
  const text = digits(value) + (name === "scale" ? " px/s" : "");
  slider.style.setProperty("--share", `${(100 * (slider.valueAsNumber - min)) / (max - min)}%`);
  slider.ariaValueText = text;
  setText(/** @type {Element} */ (slider.previousElementSibling), text);
  return /** @type {HTMLElement} */ (slider.parentElement);
}

/** @param {Partial<Settings>} patch */
async function change(patch) {
  if (!setup) return;
  waiting.set(setup.name, { ...waiting.get(setup.name), ...patch });
  if (sending) return;
  sending = true;
  for (const [camera, fields] of waiting) {
    waiting.delete(camera);
    try {
      /** @type {Setup} */
      const answer = await (await call(camera, "settings", fields)).json();
      if (camera === setup.name && answer.changes > setup.changes) setup = answer;
    } catch (error) {
      toast(error);
    }
  }
  sending = false;
  show(setup.settings);
}

form.addEventListener("input", ({ target }) => {
  const { id, name, type, value, checked } = /** @type {HTMLInputElement} */ (target);
  if (name === "preset") change({ preset: value });
  if (name === "rule") change({ static: value === "constant" });
  if (id === "auto-scale") change({ scale: checked ? 0 : Number(digits(currentScale, 2)) });
  if (type === "range") {
    const base = logBase(id);
    const number = Number(base ? digits(base * 10 ** Number(value), 3) : value);
    label(id, number);
    change({ [id]: number });
  }
});

byId("stabilize").addEventListener("input", () => change({ stabilize: inputById("stabilize").checked }));

byId("defaults").addEventListener(
  "click",
  () => setup && change({ ...presets[setup.settings.preset], stabilize: undefined }),
);
