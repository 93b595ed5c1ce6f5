// The signature and one other picture, filling the screen. Both zoom and move together.
// A box's browser has its own pinching turned off, so the gestures are read here.

const MOST = 8;
const STEP = 1.6;
const NUDGE = 0.1; // of a pane, for an arrow key
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const dialog = document.getElementById("zoom");
const panes = [...(dialog?.querySelectorAll(".pane") ?? [])];
const fingers = new Map();
let view, others, place;

function open(pressed) {
  const [signature, ...rest] = pressed.closest("[data-compare]").querySelectorAll("[data-zoom]");
  others = rest;
  fingers.clear();
  fill(panes[0], signature);
  panes[1].hidden = !others.length;
  for (const name of ["previous", "next"]) dialog.querySelector(`[name=${name}]`).hidden = others.length < 2;
  if (others.length) turnTo(Math.max(others.indexOf(pressed), 0));
  view = { scale: 1, x: 0, y: 0 };
  move(1);
  dialog.showModal();
}

function fill(pane, picture) {
  pane.querySelector("img").src = picture.querySelector("img").src;
  pane.querySelector("figcaption").textContent = picture.dataset.zoom;
}

function turnTo(next) {
  place = (next + others.length) % others.length;
  fill(panes[1], others[place]);
}

// Zoom by a factor, and bring what was at `from` to `to`. Places are shares of a pane, from its middle.
function move(factor, from = { x: 0, y: 0 }, to = from) {
  const scale = Math.min(Math.max(view.scale * factor, 1), MOST);
  const limit = (scale - 1) / 2;
  const along = (axis) => Math.min(Math.max(to[axis] - ((from[axis] - view[axis]) * scale) / view.scale, -limit), limit);
  view = { scale, x: along("x"), y: along("y") };
  for (const pane of panes) {
    pane.querySelector("img").style.transform = `translate(${100 * view.x}%, ${100 * view.y}%) scale(${scale})`;
  }
}

function share(pane, { x, y }) {
  const box = pane.getBoundingClientRect();
  return { x: (x - box.x) / box.width - 0.5, y: (y - box.y) / box.height - 0.5 };
}

function grip() {
  const [one, other = one] = fingers.values();
  return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, span: Math.hypot(one.x - other.x, one.y - other.y) };
}

function drag(pane, event) {
  if (!fingers.has(event.pointerId)) return;
  const before = grip();
  fingers.set(event.pointerId, event);
  const after = grip();
  move(before.span ? after.span / before.span : 1, share(pane, before), share(pane, after));
}

function roll(pane, event) {
  event.preventDefault();
  move(STEP ** (-event.deltaY / 200), share(pane, event));
}

function pressKey(event) {
  event.stopPropagation(); // the shortcuts of the page beneath must not rule unseen
  const [x, y] = ARROWS[event.key] ?? [];
  if (event.key in ARROWS) move(1, { x: 0, y: 0 }, { x: x * NUDGE, y: y * NUDGE });
  if (event.key === "+" || event.key === "-") move(event.key === "+" ? STEP : 1 / STEP);
}

const TOOLS = {
  close: () => dialog.close(),
  in: () => move(STEP),
  out: () => move(1 / STEP),
  previous: () => turnTo(place - 1),
  next: () => turnTo(place + 1),
};

for (const pane of panes) {
  pane.addEventListener("pointerdown", (event) => {
    pane.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, event);
  });
  pane.addEventListener("pointermove", (event) => drag(pane, event));
  for (const end of ["pointerup", "pointercancel"]) pane.addEventListener(end, (event) => fingers.delete(event.pointerId));
  pane.addEventListener("dblclick", (event) => move(view.scale > 1 ? 0 : STEP ** 2, share(pane, event)));
  pane.addEventListener("wheel", (event) => roll(pane, event));
}
dialog?.addEventListener("click", (event) => TOOLS[event.target.closest("button")?.name]?.());
addEventListener("keydown", (event) => dialog?.open && pressKey(event), { capture: true });
addEventListener("click", (event) => {
  const pressed = event.target.closest("[data-zoom]");
  if (pressed) open(pressed);
});
