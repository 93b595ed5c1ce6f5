// Check each paper that arrives. A result is shown in place, so the browser's history never holds a name.

import { actions, isTyping, listen } from "./keypad.js";
import { play } from "./sounds.js";
import { leave, parsed, post } from "./talk.js";
import { Viewfinder } from "./viewfinder.js";

const RESULT_MS = 8000;
const SHORTEST_RESULT_MS = 1500;
const SCAN_MS = 200000;
const AFTERWARDS = { next: actions.forget, same_id: actions.claim, ask_for_id: actions.type };

const [start, answer, form] = ["start", "answer", "capture"].map((id) => document.getElementById(id));
const title = start.querySelector("h1");
const viewfinder = new Viewfinder(start.querySelector(".viewfinder"), ({ state, kind, heading, face }) => {
  const words = heading ?? title.dataset.silent;
  if (title.textContent !== words) title.textContent = words;
  start.classList.toggle("halted", !kind);
  const isResultFresh = start.hidden && performance.now() - shownAt < SHORTEST_RESULT_MS;
  if (state === "arrived" && !isTyping() && !isResultFresh) check();
  else if (face && face !== start.dataset.face && !start.hidden && start.dataset.step === "open") leave();
});
let shownAt;
let clearing;

async function check() {
  if (viewfinder.isReading) return;
  clear();
  viewfinder.read();
  const claimed = form.person_id.value;
  try {
    const page = await parsed(await post(form.action, new URLSearchParams(new FormData(form)), SCAN_MS));
    const result = page.querySelector(".result");
    if (form.person_id.value === claimed) AFTERWARDS[result.dataset.then](); // else the next ID has come already
    show(result);
  } catch {
    leave();
  }
  viewfinder.isReading = false;
}

function show(result) {
  answer.replaceChildren(result);
  start.hidden = true;
  shownAt = performance.now();
  clearing = setTimeout(clear, RESULT_MS);
  if (result.dataset.sound) play(result.dataset.sound);
}

function clear() {
  clearTimeout(clearing);
  answer.replaceChildren();
  start.hidden = false;
  if (isTyping()) form.person_id.focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
answer.addEventListener("click", (event) => {
  event.preventDefault();
  clear();
});
listen(clear);
