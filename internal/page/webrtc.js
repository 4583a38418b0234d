// The page's side of WHEP and WHIP. All paths are relative to the page, so it works under a proxy's sub-path.

/**
 * @typedef {object} Status
 * @property {"connecting" | "live" | "retrying" | "denied"} state "denied" lasts until the token changes.
 * @property {string} message What is wrong and what to do about it, or "".
 */
/** @typedef {(status: Status) => void} OnStatus */
/** @typedef {{stop: () => void}} Running */

const tokenKey = `adaflow token ${new URL(".", location.href).pathname}`;
const tokenChanges = new EventTarget();
const connectTimeout = 10_000;

/** @param {string} token */
export function setToken(token) {
  sessionStorage.setItem(tokenKey, token.trim());
  tokenChanges.dispatchEvent(new Event("change"));
}

/** Takes the token out of the address, so that it shows in no screenshot or bookmark. */
function takeTokenFromLink() {
  const parts = location.hash.slice(1).split("&");
  const index = parts.findIndex((part) => part.startsWith("token="));
  if (index < 0) return;
  const [part] = parts.splice(index, 1);
  // A plus is part of many tokens, and no space.
  setToken(new URLSearchParams(part.replaceAll("+", "%2B")).get("token") ?? "");
  const rest = parts.length > 0 ? `#${parts.join("&")}` : "";
  history.replaceState(history.state, "", location.pathname + location.search + rest);
}
takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);

/**
 * Like fetch, with the token.
 * @param {string} path
 * @param {RequestInit} [init]
 */
export function request(path, init = {}) {
  const headers = new Headers(init.headers);
  const token = sessionStorage.getItem(tokenKey) ?? "";
  if (/^[!-~]+$/.test(token)) headers.set("Authorization", `Bearer ${token}`);
  return fetch(path, { cache: "no-store", ...init, headers });
}

/** A failure whose message is meant for the user. */
class Problem extends Error {
  /**
   * @param {string} message
   * @param {number} [status] The HTTP status, if the server refused.
   */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/**
 * Like request, but throws a Problem if the server refuses.
 * @param {string} path
 * @param {RequestInit} init
 */
async function demand(path, init) {
  const response = await request(path, init);
  if (response.ok) return response;
  const { status } = response;
  if (status === 401) {
    const cause = sessionStorage.getItem(tokenKey) ? "That is not this server’s token." : "This server needs a token.";
    throw new Problem(`${cause} Enter the token, or open the link that adaflow printed.`, status);
  }
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
  const reason = isOurs ? (await response.text()).trim() : `status ${status}`;
  throw new Problem(`The server refused: ${reason}.`, status);
}

/**
 * Resolves after some milliseconds, when the signal aborts, or when the token changes.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      tokenChanges.removeEventListener("change", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", wake);
    tokenChanges.addEventListener("change", wake);
  });
}

/**
 * @param {AbortSignal} signal
 * @param {number} milliseconds
 */
function within(signal, milliseconds) {
  return AbortSignal.any([signal, AbortSignal.timeout(milliseconds)]);
}

/**
 * Runs a connection again each time that it ends, until stopped.
 * @param {(signal: AbortSignal, report: OnStatus) => Promise<void>} connect
 * @param {OnStatus} onStatus
 * @returns {Running}
 */
function keepUp(connect, onStatus) {
  const stopper = new AbortController();
  const { signal } = stopper;
  let failures = 0;
  let shown = "";
  /** @type {OnStatus} */
  const report = (status) => {
    if (status.state === "live") failures = 0;
    const key = status.state + status.message;
    if (key !== shown && !signal.aborted) onStatus(status);
    shown = key;
  };
  (async () => {
    report({ state: "connecting", message: "" });
    while (!signal.aborted) {
      const problem = await connect(signal, report).then(
        () => new Problem("The connection was lost. Reconnecting…"),
        (error) => (error instanceof Problem ? error : new Problem("Cannot reach the server. Trying again…")),
      );
      const denied = problem.status === 401 || problem.status === 403;
      report({ state: denied ? "denied" : "retrying", message: problem.message });
      const wait = problem.status > 0 ? 2000 : Math.min(100 * 2 ** failures++, 1000);
      await pause(denied ? 10_000 : wait, signal);
    }
  })();
  return { stop: () => stopper.abort() };
}

/**
 * Reads the STUN and TURN servers out of a Link header.
 * @param {string} header
 * @returns {RTCIceServer[]}
 */
function parseIceServers(header) {
  const links = header.matchAll(
    /<([^>]*)>; rel="ice-server"(?:; username="((?:[^"\\]|\\.)*)"; credential="((?:[^"\\]|\\.)*)")?/g,
  );
  return [...links].map(([, urls, ...secrets]) => {
    const [username, credential] = secrets.map((text) => text?.replace(/\\(.)/g, "$1"));
    return { urls, username, credential };
  });
}

/**
 * Says what to open or set when HTTP gets through and video does not.
 * @param {string} answer
 */
function explainIceFailure(answer) {
  const tried = [...answer.matchAll(/^a=candidate:\S+ 1 udp \d+ (\S+) (\d+) typ host/gm)];
  const isLoopback = (/** @type {string} */ host) => /^(localhost$|127\.|\[?::1\]?$)/.test(host);
  if (tried.every(([, host]) => isLoopback(host)) && !isLoopback(location.hostname)) {
    return "The page got through, but the server sends video only to its own machine. Start it with --media :8189, and open that port for UDP and TCP.";
  }
  const addresses = tried.map(([, host, port]) => (host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`));
  const hint = isLoopback(location.hostname)
    ? " Browsers play no WebRTC while the machine is on no network at all, and Firefox none from a forwarded localhost: use the network address there."
    : "";
  return (
    `The page got through, but the video did not (tried ${addresses.join(", ")}). ` +
    `Open port ${tried.at(-1)?.[2]} for UDP, or at least TCP, in the firewall, router or Docker. ` +
    `If the server has another address from here, start it with --advertise ADDRESS. If no port can be opened, use --turn.${hint}`
  );
}

/**
 * Sends the browser's candidates to a session as they come.
 * @param {RTCPeerConnection} peer
 * @returns {(session: string, etag: string) => void} Call it once the session exists.
 */
function trickle(peer) {
  /** @type {string[]} */
  const waiting = [];
  let flush = () => {};
  peer.addEventListener("icecandidate", ({ candidate }) => {
    if (candidate?.protocol !== "tcp" && candidate?.candidate) waiting.push(`a=${candidate.candidate}`);
    flush();
  });
  return (session, etag) => {
    const head = peer.localDescription?.sdp.match(/^(m=|a=mid:|a=ice-ufrag:|a=ice-pwd:)[^\r\n]*/gm) ?? [];
    const headers = { "Content-Type": "application/trickle-ice-sdpfrag", "If-Match": etag };
    flush = () => {
      if (waiting.length === 0) return;
      const body = [...head, ...waiting.splice(0), ""].join("\r\n");
      request(session, { method: "PATCH", headers, body }).catch(() => {});
    };
    flush();
  };
}

/**
 * Follows a session until it is lost. It is kept through an outage, as it then resumes faster than a new one starts.
 * @param {RTCPeerConnection} peer
 * @param {string} session
 * @param {AbortSignal} signal
 * @param {OnStatus} report
 */
async function follow(peer, session, signal, report) {
  const deadline = performance.now() + connectTimeout;
  let wasLive = false;
  let replies = 0;
  while (!signal.aborted) {
    const state = peer.connectionState;
    if (state === "failed" || (!wasLive && state !== "connected" && performance.now() > deadline)) {
      if (wasLive) return;
      throw new Problem(explainIceFailure(peer.remoteDescription?.sdp ?? ""));
    }
    if (state === "closed" || peer.getReceivers()[0]?.transport?.state === "closed") return;
    if (state === "connected") {
      [wasLive, replies] = [true, 0];
      report({ state: "live", message: "" });
    } else if (wasLive) {
      report({ state: "retrying", message: "The connection is down. Waiting for it…" });
      const reply = await request(session, { signal: within(signal, 1000) }).catch(() => undefined);
      // If HTTP is back and video stays away, this device has changed networks.
      if (reply && (!reply.ok || ++replies > 6)) return;
    }
    await pause(wasLive ? 250 : 25, signal);
  }
}

/**
 * Runs one WHEP or WHIP session.
 * @param {string} endpoint
 * @param {(peer: RTCPeerConnection) => Promise<void> | void} addVideo
 * @param {AbortSignal} signal
 * @param {OnStatus} report
 */
async function runSession(endpoint, addVideo, signal, report) {
  const options = await demand(endpoint, { method: "OPTIONS", signal: within(signal, 3000) });
  const iceServers = parseIceServers(options.headers.get("Link") ?? "");
  const peer = new RTCPeerConnection({ iceServers, bundlePolicy: "max-bundle" });
  let session = "";
  const hangUp = () => {
    peer.close();
    if (session) request(session, { method: "DELETE", keepalive: true }).catch(() => {});
    session = "";
  };
  addEventListener("pagehide", hangUp);
  try {
    await addVideo(peer);
    const startTrickling = trickle(peer);
    const offer = await peer.createOffer();
    await peer.setLocalDescription(offer);
    // Stopping does not cut this short, or nobody would delete the session that it makes.
    const response = await demand(endpoint, {
      method: "POST",
      headers: { "Content-Type": "application/sdp" },
      body: offer.sdp,
      signal: AbortSignal.timeout(connectTimeout),
    });
    session = new URL(response.headers.get("Location") ?? "", response.url).href;
    // Chromium would take half a minute to work a camera up from 300 kbit/s.
    const sdp = (await response.text()).replace(/^a=rtpmap:(\d+) VP8\/90000\r\n/m, (line, type) =>
      endpoint === "whip" && "chrome" in window ? `${line}a=fmtp:${type} x-google-start-bitrate=2000\r\n` : line,
    );
    if (signal.aborted) return;
    await peer.setRemoteDescription({ type: "answer", sdp });
    startTrickling(session, response.headers.get("ETag")?.replace("W/", "") ?? "*");
    await follow(peer, session, signal, report);
  } finally {
    removeEventListener("pagehide", hangUp);
    hangUp();
  }
}

/**
 * Plays a view in a video element, and reconnects by itself.
 * @param {HTMLVideoElement} video
 * @param {string} view
 * @param {OnStatus} [onStatus]
 * @returns {Running}
 */
export function play(video, view, onStatus = () => {}) {
  const endpoint = `whep/${view.split("/").map(encodeURIComponent).join("/")}`;
  Object.assign(video, { muted: true, autoplay: true, playsInline: true });
  return keepUp((signal, report) => {
    /** @param {RTCPeerConnection} peer */
    const addVideo = (peer) => {
      const { receiver } = peer.addTransceiver("video", { direction: "recvonly" });
      receiver.jitterBufferTarget = 0;
      // Until then the element keeps its last picture.
      peer.addEventListener("connectionstatechange", function attach() {
        if (peer.connectionState !== "connected" || signal.aborted) return;
        peer.removeEventListener("connectionstatechange", attach);
        video.srcObject = new MediaStream([receiver.track]);
      });
    };
    return runSession(endpoint, addVideo, signal, report);
  }, onStatus);
}

/**
 * Asks for this device's camera. The error's message is meant for the user.
 * @param {"user" | "environment"} [facingMode]
 */
export async function openCamera(facingMode = "environment") {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers lend their camera only over HTTPS or on localhost. Start adaflow with --tls.");
  }
  try {
    return await navigator.mediaDevices.getUserMedia({
      video: { facingMode, width: 1280, height: 720, frameRate: 30 },
    });
  } catch (cause) {
    /** @type {Record<string, string>} */
    const reasons = {
      NotAllowedError: "The camera is blocked. Allow it for this page in the browser's settings.",
      NotFoundError: "This device has no camera.",
      NotReadableError: "Another program is using the camera.",
    };
    throw new Error(reasons[/** @type {Error} */ (cause).name] ?? `Cannot open the camera: ${cause}`, { cause });
  }
}

/**
 * Sends a camera to the server, and reconnects by itself. Stopping turns the camera off.
 * @param {MediaStream} camera
 * @param {OnStatus} [onStatus]
 * @returns {Running}
 */
export function sendCamera(camera, onStatus = () => {}) {
  const [track] = camera.getVideoTracks();
  /** @param {RTCPeerConnection} peer */
  const addVideo = async (peer) => {
    const sendEncodings = [{ maxBitrate: 6_000_000 }];
    const { sender } = peer.addTransceiver(track, { direction: "sendonly", streams: [camera], sendEncodings });
    // Each change of size restarts the flow, so a poor link should cost frames instead.
    await sender.setParameters({ ...sender.getParameters(), degradationPreference: "maintain-resolution" });
  };
  const running = keepUp((signal, report) => runSession("whip", addVideo, signal, report), onStatus);
  return {
    stop() {
      running.stop();
      track.stop();
    },
  };
}

/**
 * Reads server-sent events, and reconnects by itself. EventSource cannot send a token.
 * The server must write every second or two: after an outage, a new connection is far quicker than TCP's retries.
 * @param {string} path
 * @param {(data: string, name: string) => void} onMessage
 * @param {OnStatus} [onStatus]
 * @returns {Running}
 */
export function events(path, onMessage, onStatus = () => {}) {
  return keepUp(async (signal, report) => {
    const attempt = new AbortController();
    const end = () => attempt.abort();
    // Silence is counted in ticks, so that a pause of this device's own is not taken for the server's.
    let silence = -1;
    const ticks = setInterval(() => ++silence > 5 && end(), 500);
    tokenChanges.addEventListener("change", end);
    addEventListener("pagehide", end); // a page kept for the Back button would hold one of the browser's six connections
    try {
      const init = { headers: { Accept: "text/event-stream" }, signal: AbortSignal.any([signal, attempt.signal]) };
      const reader = (await demand(path, init)).body?.pipeThrough(new TextDecoderStream()).getReader();
      report({ state: "live", message: "" });
      let text = "";
      for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
        silence = 0;
        const blocks = (text + chunk.value).split("\n\n");
        text = blocks.pop() ?? "";
        for (const block of blocks) {
          const data = [...block.matchAll(/^data: ?(.*)$/gm)].map(([, line]) => line);
          if (data.length > 0) onMessage(data.join("\n"), block.match(/^event: ?(.*)$/m)?.[1] ?? "message");
        }
      }
    } finally {
      clearInterval(ticks);
      tokenChanges.removeEventListener("change", end);
      removeEventListener("pagehide", end);
      end();
    }
  }, onStatus);
}
