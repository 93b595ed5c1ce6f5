// Set off something that stops the server, and wait until the server is back.

import { post, sleep } from "./talk.js";

const POLL_MS = 1000;
const MOST_POLLS_UNTIL_IT_STOPS = 120;
const { action, then } = document.querySelector("main").dataset;
const isUp = () => fetch("/pulse").then(() => true, () => false);

const shown = document.querySelector("[name=shown]").value;
const answer = await post(action, new URLSearchParams({ shown })).catch(() => null);
const isRefused = answer && !answer.ok; // the next page says why
for (let poll = 0; !isRefused && poll < MOST_POLLS_UNTIL_IT_STOPS && (await isUp()); poll++) await sleep(POLL_MS);
while (!(await isUp())) await sleep(POLL_MS);
location.replace(then);
