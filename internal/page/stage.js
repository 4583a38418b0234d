// The video: which view plays, and the cover that hides it whenever it is not live.

import { call } from "./api.js";
import { byId, digits, html, setText, toast } from "./dom.js";
import { drawRegions, followHeat } from "./marks.js";
import { followProbe } from "./probe.js";
import { sharingNote } from "./share.js";
import { play } from "./webrtc.js";

/** @import {Figures, Setup} from "./api.js" */
/** @typedef {{state: string, message: string}} Status */

const video = /** @type {HTMLVideoElement} */ (byId("video"));
const screen = byId("screen");
const viewButtons = [...byId("views").querySelectorAll("input")];

/** How long the figures or the video may stand still before the picture stops counting as live, in milliseconds. */
const patience = 2500;
const tick = 500;

let camera = "";
let prefix = "";
let view = "mosaic";
let mayShareCamera = false;
let playing = "";
/** @type {{stop(): void} | undefined} */
let player;
/** @type {Status} */
let feed = { state: "connecting", message: "" };
/** @type {Status} */
let link = feed;
/** @type {Figures | undefined} */
let figures;
/** A clock that only ticks, so that a pause of this device's own is not taken for the server's. */
let now = tick;
let figuresAt = 0;
let pictureAt = 0;

/**
 * @param {Setup} setup
 * @param {boolean} first The first camera's views go by their bare names, which other players are likely to share.
 * @param {boolean} mayControl
 */
export function watch(setup, first, mayControl) {
  mayShareCamera = mayControl && setup.source === "browser";
  prefix = first ? "" : `${setup.name}/`;
  if (camera !== setup.name) {
    camera = setup.name;
    figures = undefined;
    followHeat(camera);
    followProbe(camera);
  }
  selectView(view);
}

/** @param {string} name */
export function selectView(name) {
  view = name;
  for (const button of viewButtons) button.checked = button.value === view;
  screen.dataset.view = view;
  byId("flow-legend").hidden = view === "lambda" || view === "source";
  byId("lambda-legend").hidden = view !== "lambda" && view !== "mosaic";
  // A tab that nobody sees plays nothing, which spares the server drawing and encoding it.
  const path = camera && !document.hidden ? prefix + view : "";
  if (path !== playing) {
    player?.stop();
    [playing, pictureAt, video.srcObject] = [path, 0, null];
    player = path ? play(video, path, setLink) : undefined;
  }
  updateCover();
}

/** @param {Status} status */
function setLink(status) {
  link = status;
}

/** @param {Status} status */
export function setFeed(status) {
  feed = status;
  if (status.state !== "live") updateCover();
}

/** @param {Figures} latest */
export function showFigures(latest) {
  figures = latest;
  figuresAt = now;
  const online = latest.state === "online";
  setText(byId("reach"), online ? `${digits(latest.scale, 2)} px/s` : "–");
  if (online) {
    setText(byId("lambda-top"), digits(latest.lambda_top, 2));
    screen.style.setProperty("--aspect", String(latest.width / latest.height));
  }
  drawRegions(latest.report);
  updateCover();
}

/** @returns {[state: string, title: string, detail: string]} */
function diagnose() {
  if (feed.state === "denied") return ["offline", "Access denied", feed.message];
  if (feed.state === "retrying" || (figures && now - figuresAt > patience)) {
    return ["offline", "Reconnecting", "The server does not answer. The page will carry on when it does."];
  }
  if (!figures) return ["connecting", "Connecting", ""];
  if (figures.state !== "online" && mayShareCamera) return ["connecting", "No camera yet", sharingNote() ?? ""];
  if (figures.state === "offline") return ["offline", "Camera offline", figures.reason ?? ""];
  if (figures.state === "starting") return ["connecting", "Waiting for the camera", ""];
  if (link.state !== "live" || !pictureAt) return ["connecting", "Connecting", link.message];
  if (now - pictureAt > patience + 2000 / figures.rate)
    return ["offline", "Video stalled", "No pictures are arriving."];
  return ["live", "Live", ""];
}

function updateCover() {
  const [state, title, detail] = diagnose();
  byId("status").dataset.state = state;
  setText(byId("status"), title);
  setText(byId("cover-title"), title);
  setText(byId("cover-detail"), detail);
  byId("cover").hidden = state === "live";
  byId("token-form").hidden = feed.state !== "denied";
  byId("share-camera").hidden = title !== "No camera yet" || sharingNote() !== undefined;
}

// The count of decoded frames goes on rising while the video is out of sight, unlike the callbacks for shown ones.
let decoded = 0;
setInterval(() => {
  now += tick;
  const count = video.getVideoPlaybackQuality().totalVideoFrames;
  if (count > 0 && count !== decoded && pictureAt) pictureAt = now;
  decoded = count;
  updateCover();
}, tick);

function notePicture() {
  pictureAt = now;
  video.requestVideoFrameCallback(notePicture);
}
video.requestVideoFrameCallback(notePicture);
video.addEventListener("loadeddata", () => {
  pictureAt = now;
  updateCover();
});

for (const button of viewButtons) button.addEventListener("change", () => selectView(button.value));

document.addEventListener("visibilitychange", () => selectView(view));

byId("fullscreen").hidden = !document.fullscreenEnabled;
byId("fullscreen").addEventListener("click", () => byId("stage").requestFullscreen().catch(toast));

byId("snapshot").addEventListener("click", async () => {
  try {
    const href = URL.createObjectURL(await (await call(camera, `snapshot/${view}`)).blob());
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
    html("a", { href, download: `${camera}-${view}-${time}Z.jpg` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(error);
  }
});

const wanted = new URLSearchParams(location.search).get("view");
selectView(viewButtons.find(({ value }) => value === wanted)?.value ?? view);
