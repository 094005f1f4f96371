// Asks for the dashboard's figures again, while somebody is looking.
const EVERY = 5000;
const [vitals, live, pause] = ["vitals", "live", "pause"].map((id) => document.getElementById(id));
let isPaused = false;

function say(text, tone = "") {
  if (live.textContent !== text) live.textContent = text;
  live.className = `badge ${tone}`;
}

async function refresh() {
  const response = await fetch(vitals.dataset.source, {
    headers: { "x-chirrup-fragment": "1" },
    signal: AbortSignal.timeout(2 * EVERY),
  });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (isPaused) return;
  for (const part of [...fresh.body.children]) {
    const shown = document.getElementById(part.id);
    const isInUse = shown.querySelector(":focus-visible");
    if (!isInUse && !shown.isEqualNode(part)) shown.replaceWith(part);
  }
  say("Live", "good");
}

async function tick() {
  if (!isPaused && !document.hidden) await refresh().catch(() => say("Not answering", "danger"));
  setTimeout(tick, EVERY);
}

pause.addEventListener("click", () => {
  isPaused = !isPaused;
  pause.textContent = isPaused ? "Resume" : "Pause";
  say(isPaused ? "Paused" : "Live", isPaused ? "" : "good");
});
setTimeout(tick, EVERY);
