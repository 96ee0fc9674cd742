// Downloads and starts the demo, and says plainly why where it can't.

import { resumeSoundOnInput, shareInput } from "./input.js";

// A download that brings nothing for this long is reported. It still goes on if the connection comes back.
const STALL_SECONDS = 10;

const [cover, bar, message, button, canvas] =
  ["cover", "bar", "message", "button", "game"].map((id) => document.getElementById(id));
let hasFailed = false;

// An error whose message is written for the visitor.
class Explained extends Error {}

// Shows a message, with a button if there is an action to offer. After a failure, its reason stays.
function show(text, label, action) {
  if (hasFailed) return;
  // A screen reader would read it out again.
  if (message.textContent !== text) message.textContent = text;
  Object.assign(button, { hidden: !label, textContent: label, onclick: action });
}

function reload() {
  location.reload();
}

function fail(reason) {
  show(reason, "Reload", reload);
  hasFailed = true;
  bar.hidden = true;
  cover.hidden = false;
  // This takes the keyboard from the game.
  canvas.inert = true;
  document.exitPointerLock?.();
}

// Fetches the program. It is unpacked here, so it is as small from a host that compresses nothing.
async function fetchProgram(onProgress) {
  const response = await fetch(new URL("planet_walk.wasm.gzip", import.meta.url));
  if (!response.ok) throw new Explained(`The server answered ${response.status} when asked for the demo. Reload to try again.`);
  const reader = response.body.getReader();
  const chunks = [];
  let [bytes, isPacked] = [0, undefined];
  for (let read; !(read = await reader.read()).done; ) {
    // If the host has sent `Content-Encoding: gzip`, the browser has unpacked it already. The header can't tell us,
    // since a host may also have packed the file a second time. Gzip starts with 0x1f, and WebAssembly with 0.
    isPacked ??= read.value.length ? read.value[0] === 0x1f : undefined;
    chunks.push(read.value);
    bytes += read.value.length;
    onProgress(bytes / (isPacked ? bar.dataset.downloadBytes : bar.max));
  }
  const received = new Blob(chunks).stream();
  const program = await new Response(isPacked ? received.pipeThrough(new DecompressionStream("gzip")) : received).arrayBuffer();
  // Without a `Content-Length`, a cut connection looks like the end of the file.
  if (program.byteLength !== bar.max) throw new Error(`got ${program.byteLength} of ${bar.max} bytes`);
  return program;
}

// Returns the module's entry point and its program.
async function download() {
  let stall;
  function onProgress(fraction) {
    bar.value = fraction * bar.max;
    show("Downloading…");
    clearTimeout(stall);
    stall = setTimeout(() => show("The download has stalled. Check your connection, and wait or reload.", "Reload", reload), STALL_SECONDS * 1000);
  }
  bar.hidden = false;
  onProgress(0);
  try {
    const [module, program] = await Promise.all([import("./planet_walk.js"), fetchProgram(onProgress)]);
    return [module.default, program];
  } catch (error) {
    if (error instanceof Explained) throw error;
    console.warn(error);
    throw new Explained("The download broke off before the end. Check your connection, and reload to try again.");
  } finally {
    clearTimeout(stall);
  }
}

async function start() {
  // First, since the module keeps the class that it finds.
  resumeSoundOnInput();
  const [run, program] = await download();
  show("Building the planet…");
  bar.removeAttribute("value");
  addEventListener("error", () => fail("The demo has stopped. The browser's console says why."));
  canvas.addEventListener("webglcontextlost", () => fail("The graphics driver has stopped the demo. Reload to try again."));
  addEventListener("playable", () => {
    if (hasFailed) return;
    cover.hidden = true;
    shareInput();
    canvas.focus();
  });
  await run({ module_or_path: program });
}

function tryToStart() {
  start().catch((error) => fail(error instanceof Explained ? error.message : `The demo could not be started: ${error.message}.`));
}

const NEEDS_A_COMPUTER = "This demo is played with a mouse and a keyboard, and has no touch controls. Open it on a computer.";
if (!canvas.requestPointerLock) {
  show(NEEDS_A_COMPUTER);
} else if (!document.createElement("canvas").getContext("webgl2")) {
  show("This browser can't run the demo. It needs WebGL2, which may be switched off with its hardware acceleration.");
} else if (matchMedia("(pointer: coarse)").matches && !(matchMedia("(any-pointer: fine)").matches && matchMedia("(any-hover: hover)").matches)) {
  // A touch screen, and nothing that points and hovers as a mouse does. It may still have a gamepad.
  show(NEEDS_A_COMPUTER, `Download anyway (${Math.ceil(bar.dataset.downloadBytes / 1e6)} MB)`, tryToStart);
} else {
  tryToStart();
}
