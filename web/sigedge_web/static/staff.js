// What every staff page does: leave when its sign-in ends, show what is waiting, and obey shortcuts.

import "./capturing.js";
import { leave, parsed, post, sleep } from "./talk.js";

const PULSE_MS = 2000;
const STAY_MS = 10000;
const WARNING_SECONDS = 30;
const BURST_MS = 70; // keys that follow faster come from a barcode reader, and "A123" must not accept anybody

const page = document.body;
const [waiting, paused, leaving] = ["waiting", "paused", "leaving"].map((id) => document.getElementById(id));
let stayedAt = performance.now();
let keyAt = -Infinity;
let pressing;
let endsAt = performance.now() + 1000 * WARNING_SECONDS;

function poll(url) {
  const address = new URL(url, location);
  address.searchParams.set("polling", 1);
  return fetch(address, { signal: AbortSignal.timeout(5 * PULSE_MS) });
}

async function feelPulse() {
  const response = await poll(page.dataset.pulse);
  if (response.status === 401) return leave();
  const pulse = await response.json();
  endsAt = performance.now() + 1000 * pulse.seconds_left;
  waiting.querySelector("b").textContent = pulse.waiting;
  waiting.hidden = !pulse.waiting;
  paused.hidden = !pulse.is_paused;
  leaving.hidden = pulse.seconds_left > WARNING_SECONDS;
}

async function refresh(part) {
  const response = await poll(part.dataset.refresh || location.href);
  const fresh = response.ok && (await parsed(response)).getElementById(part.id);
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  if (!fresh || fresh.isEqualNode(part) || focused?.matches("input, textarea, select")) return;
  part.replaceWith(fresh);
  if (!focused) return;
  const twin = [...fresh.querySelectorAll(focused.localName)].find((each) => purpose(each) === purpose(focused));
  if (!twin) fresh.tabIndex = -1;
  (twin ?? fresh).focus({ preventScroll: true });
}

// The focus stays on the same link or button, and never passes to whichever has taken its place.
function purpose(control) {
  return control.href ?? control.ariaLabel ?? (control.form ?? control).outerHTML + control.outerHTML;
}

async function keepUp() {
  for (; ; await sleep(PULSE_MS)) {
    await feelPulse().catch(() => performance.now() > endsAt && leave()); // with no server, it still leaves in time
    await Promise.allSettled([...document.querySelectorAll("[data-refresh]")].map(refresh));
  }
}

function stay() {
  if (performance.now() - stayedAt < STAY_MS) return;
  stayedAt = performance.now();
  post(page.dataset.pulse).then(() => (leaving.hidden = true), () => null);
}

function pressShortcut(event) {
  const isInBurst = event.timeStamp - keyAt < BURST_MS;
  keyAt = event.timeStamp;
  clearTimeout(pressing);
  const isTyping = event.target.matches("input:not([type=radio], [type=checkbox]), textarea, select");
  if (isInBurst || isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const controls = document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`);
  const control = [...controls].find((each) => each.checkVisibility());
  if (!control) return;
  event.preventDefault();
  pressing = setTimeout(() => {
    control.focus();
    control.click();
  }, BURST_MS);
}

addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.submitter?.closest("[data-stays]") || event.target.matches("[data-stays]")) return;
  if (page.classList.contains("busy")) return event.preventDefault();
  page.classList.add("busy");
});
addEventListener("click", (event) => event.target.closest("[data-back]") && history.back());
addEventListener("keydown", pressShortcut);
for (const kind of ["pointerdown", "keydown", "wheel"]) addEventListener(kind, stay, { passive: true });
keepUp();
