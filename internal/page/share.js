// Sends this device's camera to a server whose source is the browser.

import { byId, toast } from "./dom.js";
import { openCamera, sendCamera } from "./webrtc.js";

/** @type {{stop(): void} | undefined} */
let sender;
/** @type {string | undefined} */
let note;
/** @type {"user" | "environment"} */
let facing = "environment";

/** Returns how the sending is going, or undefined if the camera is off. */
export const sharingNote = () => note;

function stop() {
  sender?.stop();
  sender = note = undefined;
  byId("sharing").hidden = true;
}

async function start() {
  stop();
  note = "Allow this page to use the camera.";
  try {
    sender = sendCamera(await openCamera(facing), ({ message }) => {
      note = message || "Sending…";
    });
    byId("sharing").hidden = false;
    const devices = await navigator.mediaDevices.enumerateDevices();
    byId("turn-camera").hidden = devices.filter(({ kind }) => kind === "videoinput").length < 2;
  } catch (error) {
    stop();
    toast(error);
  }
}

byId("share-camera").addEventListener("click", start);
byId("stop-camera").addEventListener("click", stop);
byId("turn-camera").addEventListener("click", () => {
  facing = facing === "user" ? "environment" : "user";
  start();
});
