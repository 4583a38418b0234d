// Follows the server's feed, and hands the chosen camera's part of it to each part of the page.

import { addEvents, clearEvents } from "./activity.js";
import { drawChart, recordSpeeds } from "./chart.js";
import { byId, html, inputById, setText } from "./dom.js";
import { mayLeave, showLayout, showReport } from "./editor.js";
import { showPerformance } from "./performance.js";
import { noteScale, showSettings } from "./settings.js";
import { setFeed, showFigures, watch } from "./stage.js";
import { events, setToken } from "./webrtc.js";

/** @import {Figures, Overview} from "./api.js" */

/** @type {Overview | undefined} */
let overview;
let chosen = new URLSearchParams(location.search).get("camera");

function showOverview() {
  if (!overview) return;
  const { cameras, presets, role } = overview;
  const setup = cameras.find(({ name }) => name === chosen) ?? cameras[0];
  chosen = setup.name;
  document.title = `${cameras.length > 1 ? setup.name : setup.source} · adaflow`;
  setText(byId("source"), setup.source);
  byId("cameras").hidden = cameras.length === 1;
  byId("cameras").replaceChildren(
    ...cameras.map(({ name }) =>
      html("button", { ariaCurrent: `${name === chosen}`, onclick: () => choose(name) }, name),
    ),
  );
  setControl(role === "control");
  byId("watch-only").hidden = role === "control";
  watch(setup, setup === cameras[0], role === "control");
  showSettings(setup, presets);
  showLayout(setup);
}

/** @param {boolean} allowed */
function setControl(allowed) {
  for (const control of document.querySelectorAll("[data-control]")) control.toggleAttribute("disabled", !allowed);
}

/** @param {string} name */
function choose(name) {
  if (name === chosen || !mayLeave()) return;
  chosen = name;
  const address = new URL(location.href);
  address.searchParams.set("camera", name);
  history.replaceState(null, "", address);
  showOverview();
}

/** @param {Figures[]} all */
function showAllFigures(all) {
  for (const [i, figures] of all.entries()) {
    byId("cameras").children[i].setAttribute("data-state", figures.state === "online" ? "live" : figures.state);
    recordSpeeds(figures);
    if (figures.name !== chosen) continue;
    showFigures(figures);
    showReport(figures.report);
    showPerformance(figures);
    noteScale(figures.scale);
    drawChart(figures.name);
  }
}

function connect() {
  // The server begins every connection with the overview and the events so far.
  let fresh = true;
  events(
    "api/feed",
    (data, name) => {
      if (fresh) clearEvents();
      fresh = false;
      setFeed({ state: "live", message: "" });
      if (name === "figures") showAllFigures(JSON.parse(data));
      if (name === "events") addEvents(JSON.parse(data), overview?.cameras.length !== 1);
      if (name === "overview") {
        overview = JSON.parse(data);
        showOverview();
      }
    },
    (status) => {
      if (status.state === "live") return;
      fresh = true;
      setControl(false);
      setFeed(status);
      showReport(null);
      showPerformance(undefined);
    },
  );
}

byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(inputById("token").value);
  inputById("token").value = "";
});

setControl(false);
connect();
