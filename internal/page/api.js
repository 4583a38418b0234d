// The server's messages, and calls to it. docs/serve.md describes both.

import { request } from "./webrtc.js";

/**
 * @typedef {[number, number]} Point A place in the picture, as x and y in 0..1.
 * @typedef {{preset: string, alpha: number, beta: number, static: boolean, constant: number, scale: number,
 *   stabilize: boolean}} Settings
 * @typedef {{name: string, points: Point[]}} Zone A zone has filters too, which the page passes on untouched.
 * @typedef {{revision: number, zones: Zone[], lines: {name: string, from: Point, to: Point}[], masks: Point[][]}} Layout
 * @typedef {{name: string, source: string, saves: boolean, settings: Settings, layout: Layout,
 *   changes: number}} Setup
 * @typedef {{role: string, cameras: Setup[], presets: Record<string, Settings>}} Overview
 * @typedef {{id: number, box: [number, number, number, number], speed: number, direction: number}} Region
 * @typedef {{name: string, active: boolean, share: number, mean_speed: number, peak_speed: number,
 *   direction: number}} ZoneState
 * @typedef {{dt: number, camera: {dx: number, dy: number, zoom: number, roll: number}, unit: string, regions: Region[],
 *   zones: ZoneState[], lines: {name: string, forward: number, backward: number}[]}} Report
 * @typedef {{name: string, state: "starting" | "online" | "offline", reason?: string, width: number, height: number,
 *   rate: number, drop_share: number, delay_ms: number, stages_ms: Record<string, number>, scale: number,
 *   lambda_top: number, report: Report | null}} Figures
 * @typedef {{source: string, at: string, type: string, zone?: string, line?: string, way?: string,
 *   duration?: number, speed?: number, unit?: string, direction?: number, reason?: string}} MotionEvent
 * @typedef {{x: number, y: number, u: number, v: number, lambda: number, speed: number, unit: string}} Reading
 */

/**
 * Calls one of a camera's routes. It throws an error with the server's own words if that refuses.
 * @param {string} camera
 * @param {string} route
 * @param {object} [patch] The fields to change.
 */
export async function call(camera, route, patch) {
  const change = { method: "PATCH", headers: { "Content-Type": "application/json" }, body: JSON.stringify(patch) };
  const response = await request(`api/cameras/${encodeURIComponent(camera)}/${route}`, patch ? change : {});
  if (!response.ok) throw new Error((await response.text()).trim() || response.statusText);
  return response;
}

/**
 * Runs a task again and again, with a pause after each run, until the function that it returns is called.
 * @param {(signal: AbortSignal) => Promise<void>} task The signal tells it when its result is no longer wanted.
 * @param {number} pause In milliseconds.
 */
export function repeat(task, pause) {
  const stopper = new AbortController();
  (async () => {
    while (!stopper.signal.aborted) {
      await task(stopper.signal);
      await new Promise((resume) => setTimeout(resume, pause));
    }
  })();
  return () => stopper.abort();
}
