// Small helpers for making elements and writing numbers. Text always goes in as text, never as markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
export function html(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * Leaves the same text alone, which keeps a selection and spares screen readers.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} colour
 * @param {string} [kind]
 */
export function swatch(colour, kind = "") {
  const element = html("i", { className: `swatch ${kind}` });
  element.style.color = colour;
  return element;
}

const palette = ["#4cd6e0", "#ffd166", "#ff8fb1", "#9be564", "#b69cff", "#ff9f5a", "#6fb1ff", "#5fe3b3"];

/** @param {number} index The place of a zone or line in the layout. */
export const colourOf = (index) => palette[index % palette.length];

/**
 * @param {number} value
 * @param {number} [count]
 */
export const digits = (value, count = 3) => String(Number(value.toPrecision(count)));

/** @param {number} degrees Clockwise from the right. */
export const compass = (degrees) => "→↘↓↙←↖↑↗"[Math.round(degrees / 45 + 8) % 8];

let toastTimer = 0;

/** @param {unknown} message A string, or an error that was caught. */
export function toast(message) {
  const element = byId("toast");
  element.textContent = message instanceof Error ? message.message : String(message);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    element.hidden = true;
  }, 6000);
}
