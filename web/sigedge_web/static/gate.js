// Follow the box while it is locked: offer sticks as they appear, and make way for the kiosk.

const POLL_MS = 1000;
const sticks = document.querySelector("select[name=stick]");
let token;
let isSettingUp = false;

function show(state) {
  const wanted = document.getElementById(state);
  if (!wanted?.hidden) return;
  for (const part of document.querySelectorAll("form, section")) part.hidden = part !== wanted;
  if (state === "locked") wanted.passphrase.focus();
  else document.body.click(); // closes the on-screen keyboard
}

function offer(names) {
  const offered = [...sticks.options].slice(1);
  for (const option of offered) if (!names.includes(option.value)) option.remove();
  for (const name of names) if (!offered.some((option) => option.value === name)) sticks.add(new Option(name, name));
}

async function follow() {
  const response = await fetch("/gate").catch(() => null);
  if (response && response.headers.get("Content-Type") !== "application/json") {
    return isSettingUp && location.pathname === "/" ? location.replace("/staff/sign-in") : location.reload();
  }
  const status = await response?.json().catch(() => null);
  if (status?.state) {
    token = status.token;
    show(status.state);
    offer(status.sticks);
  }
  setTimeout(follow, POLL_MS);
}

async function send(form) {
  const button = form.querySelector("button");
  const problem = form.querySelector(".problem");
  const label = button.textContent;
  Object.assign(button, { textContent: button.dataset.busy, disabled: true });
  problem.hidden = true;
  isSettingUp = form.id === "new"; // its last step, the first admin, is the kiosk's
  const request = { method: "POST", headers: { "X-CSRFToken": token }, body: new URLSearchParams(new FormData(form)) };
  const answer = await fetch(form.action, request).then((response) => response.json()).catch(() => ({}));
  Object.assign(button, { textContent: label, disabled: false });
  Object.assign(problem, { textContent: answer.problem, hidden: !answer.problem });
  if (form.passphrase) form.reset();
}

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target);
});
follow();
