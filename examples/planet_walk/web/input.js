// Shares the mouse and the keyboard between the game and the browser. browser.rs sends the events about the inspector.

const [invitation, canvas] = ["invitation", "game"].map((id) => document.getElementById(id));
let isInspectorOpen = false;

// Bevy opens its audio at the start, and a browser keeps that silent until it is resumed in a click or a key press.
// Safari also stops it for a call or a locked screen, and then its state is "interrupted".
export function resumeSoundOnInput() {
  window.AudioContext = class extends AudioContext {
    constructor(options) {
      super(options);
      const resume = () => ["suspended", "interrupted"].includes(this.state) && this.resume();
      for (const kind of ["pointerdown", "click", "keydown"]) addEventListener(kind, resume, { capture: true });
    }
  };
}

// Safari grants the pointer only inside the handler of a click, and the game asks a frame later.
function lockPointerOnClick() {
  // So the page and the game both ask. A request fails while another is pending, and also just after Esc. Neither is an
  // error: the invitation stays until the pointer is locked.
  const request = canvas.requestPointerLock.bind(canvas);
  canvas.requestPointerLock = () => {
    if (document.pointerLockElement !== canvas) request()?.catch(() => {});
  };
  // Only the game knows whether a click is on the inspector.
  canvas.addEventListener("mousedown", (event) => event.button === 0 && !isInspectorOpen && canvas.requestPointerLock());
}

function inviteWhilePointerIsFree() {
  const update = () => (invitation.hidden = isInspectorOpen || document.pointerLockElement === canvas);
  document.addEventListener("pointerlockchange", update);
  for (const [kind, isOpen] of [["inspectoropen", true], ["inspectorclose", false]]) {
    addEventListener(kind, () => {
      isInspectorOpen = isOpen;
      update();
    });
  }
  update();
}

// The game hears every key. This says which of them the browser must not act on as well.
function isOnlyForTheGame({ key, ctrlKey, metaKey, altKey }) {
  // Select all, undo and redo in a text field. Copy and paste need the browser.
  if (ctrlKey || metaKey) return isInspectorOpen && /^[azy]$/i.test(key);
  if (altKey) return false;
  // With the pointer free, Tab has to lead out of the page.
  if (key === "Tab") return invitation.hidden;
  // Characters, and the keys that would scroll a page that embeds this one.
  return key.length === 1 || /^(F1|Arrow.*|Home|End|Backspace)$/.test(key);
}

export function shareInput() {
  lockPointerOnClick();
  inviteWhilePointerIsFree();
  canvas.addEventListener("keydown", (event) => isOnlyForTheGame(event) && event.preventDefault());
  canvas.addEventListener("wheel", (event) => event.ctrlKey || event.preventDefault(), { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
