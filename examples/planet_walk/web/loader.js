// Downloads and starts the demo, and says plainly why where it can't.

const [cover, bar, message, invitation, canvas] =
  ["cover", "bar", "message", "invitation", "game"].map((id) => document.getElementById(id));

function fail(reason) {
  message.textContent = reason;
  bar.hidden = true;
  cover.hidden = false;
  document.exitPointerLock?.();
}

function whatIsLacking() {
  if (!window.WebAssembly) return "WebAssembly";
  if (!window.DecompressionStream) return "a newer version";
  if (!document.createElement("canvas").getContext("webgl2")) return "WebGL2, which may be switched off with its hardware acceleration";
  if (!canvas.requestPointerLock) return "a mouse and a keyboard";
}

// Bevy opens its audio at the start, and a browser keeps that silent until it is resumed in a click.
function startSoundOnClick() {
  window.AudioContext = class extends AudioContext {
    constructor(options) {
      super(options);
      addEventListener("pointerdown", () => this.state === "suspended" && this.resume(), { capture: true });
    }
  };
}

// The file is unpacked here, so it is as small from a host that compresses nothing.
async function download() {
  const response = await fetch("planet_walk.wasm.gzip");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, onward) {
      bar.value += chunk.length;
      onward.enqueue(chunk);
    },
  });
  const program = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(program).arrayBuffer();
}

async function start() {
  message.textContent = "Downloading…";
  bar.hidden = false;
  // First, since the module keeps the class that it finds.
  startSoundOnClick();
  const [{ default: run }, program] = await Promise.all([import("./planet_walk.js"), download()]);
  message.textContent = "Building the planet…";
  bar.removeAttribute("value");
  addEventListener("error", () => fail("The demo has stopped. The browser's console says why."));
  canvas.addEventListener("webglcontextlost", () => fail("The graphics driver has stopped the demo. Reload to try again."));
  canvas.addEventListener("pointerdown", () => invitation.remove());
  addEventListener("playable", () => {
    cover.hidden = true;
    canvas.focus();
  });
  await run({ module_or_path: program });
}

const lack = whatIsLacking();
if (lack) {
  fail(`This browser can't run the demo. It needs ${lack}.`);
} else {
  start().catch((error) => fail(`The demo could not be started: ${error.message}.`));
}
