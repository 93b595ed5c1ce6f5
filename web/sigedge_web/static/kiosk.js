// Follow the device, capture when paper arrives, and clear the screen for the next person.

const WATCH_MS = 100;
const PREVIEW_MS = 100;
const SHORTEST_RESULT_MS = 1500;
const ANSWER_MS = 5000;

const page = document.body;
const preview = document.getElementById("preview");
const advice = document.getElementById("advice");
const capture = document.getElementById("capture");
const token = document.querySelector("meta[name=csrf-token]").content;
const isResult = page.classList.contains("result");
let isLeaving = false;
let clearing;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

function post(url) {
  return fetch(url, { method: "POST", headers: { "X-CSRFToken": token }, signal: AbortSignal.timeout(ANSWER_MS) });
}

async function deviceStatus() {
  try {
    const response = await post(page.dataset.watch);
    if (response.status === 400 && !isLeaving) leave(); // the kiosk has restarted, and the token is void
    return await response.json();
  } catch {
    return { state: "fault", advice: "The kiosk is not responding. Please wait." };
  }
}

function show(status) {
  page.dataset.state = status.state;
  page.dataset.kind = status.kind ?? "";
  if (advice && advice.textContent !== status.advice) advice.textContent = status.advice;
}

async function followDevice() {
  if (isResult) await sleep(SHORTEST_RESULT_MS);
  while (!isLeaving) {
    if (!document.hidden) {
      const status = await deviceStatus();
      if (isLeaving) return;
      show(status);
      if (status.state === "arrived") capture?.requestSubmit();
    }
    await sleep(WATCH_MS);
  }
}

async function followCamera() {
  for (let frame = 0; !isLeaving; frame++) {
    if (page.dataset.kind === "camera" && !document.hidden) {
      const address = new URL(preview.dataset.source, location);
      address.searchParams.set("frame", frame);
      preview.src = address;
      await preview.decode().then(
        () => preview.classList.add("live"),
        () => preview.classList.remove("live"),
      );
    }
    await sleep(PREVIEW_MS);
  }
}

// A browser that is sent to a server that is down shows its own error page, and stays there.
async function leave() {
  isLeaving = true;
  page.classList.add("cleared");
  while (!(await fetch(page.dataset.start, { method: "HEAD" }).catch(() => null))) await sleep(1000);
  location.replace(page.dataset.start);
}

function clearWhenIdle() {
  clearTimeout(clearing);
  if (page.dataset.seconds) clearing = setTimeout(leave, 1000 * page.dataset.seconds);
}

addEventListener("submit", (event) => {
  if (isLeaving) return event.preventDefault();
  isLeaving = true;
  clearTimeout(clearing);
  if (event.target.id !== "save") show({ ...page.dataset, state: "arrived", advice: "Reading…" });
  page.classList.add("busy");
});
addEventListener("change", (event) => event.target.files?.length && event.target.form.requestSubmit());
addEventListener("input", clearWhenIdle);
addEventListener("click", (event) => {
  if (event.target.closest("a")) isLeaving = true;
  if (event.target.dataset.post) post(event.target.dataset.post);
});
addEventListener("pageshow", (event) => event.persisted && leave());

if (isResult) {
  history.replaceState(null, "", page.dataset.start); // Back and Reload must not bring a name back
  page.style.setProperty("--seconds", `${page.dataset.seconds}s`);
}
clearWhenIdle();
if (preview) followCamera();
if (preview || capture) followDevice();
