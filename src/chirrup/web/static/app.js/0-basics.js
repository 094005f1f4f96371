// The pages work without this script. Its parts are joined in the order of their names.
const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const FRAGMENT = { "x-chirrup-fragment": "1" };
const OFFLINE = "The server cannot be reached. Try again.";
const LOGGED_OUT = "You have been logged out. Reload the page to log in.";
const act = $("#act"); // only a logged-in page has it

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Only ever for HTML that this server made.
const parse = (html) => element("template", { innerHTML: html }).content;

function toast(text) {
  $("#toasts").replaceChildren(element("p", { className: "toast" }, text));
}

// Handles an event on whatever matches, now or later. A failure becomes a toast.
function on(type, selector, handle) {
  document.addEventListener(type, async (event) => {
    const target = event.target.closest?.(selector);
    const opensTab = type === "click" && (event.ctrlKey || event.metaKey || event.shiftKey);
    if (!target || event.defaultPrevented || (opensTab && target.href)) return;
    try {
      await handle(target, event);
    } catch (error) {
      toast(error.message);
    }
  });
}

async function request(address, options) {
  const response = await fetch(address, { headers: FRAGMENT, ...options }).catch(() => {
    throw new Error(OFFLINE);
  });
  const isLoggedOut = response.status === 401 || new URL(response.url).pathname === "/login";
  if (isLoggedOut) throw new Error(LOGGED_OUT);
  if (response.ok) return response;
  const isOurs = response.headers.get("content-type")?.startsWith("text/plain");
  throw new Error(isOurs ? await response.text() : OFFLINE);
}

const fragment = async (address, options) => (await request(address, options)).text();
const posting = (pairs = []) => ({
  method: "POST",
  body: new URLSearchParams([...new FormData(act), ...pairs]),
});

async function wholePage(address) {
  const html = await fragment(address, { headers: {} });
  return new DOMParser().parseFromString(html, "text/html");
}

async function whileBusy(target, work) {
  if (target.ariaBusy) return;
  target.ariaBusy = "true";
  try {
    await work();
  } finally {
    target.ariaBusy = null;
  }
}

function showDialog(className, label, ...children) {
  const close = element("button", { className: "round", ariaLabel: "Close" }, "✕");
  const dialog = element("dialog", { className, ariaLabel: label }, close, ...children);
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

const clock = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const localTime = (time) => clock.format(new Date(time.dateTime));

function localize(root) {
  for (const time of $$("time[data-local]", root)) time.textContent = localTime(time);
}

localize(document);
on("mouseover", "time:not([data-local])", (time) => (time.title = localTime(time)));
on("click", "[data-confirm]", (asker, event) => confirm(asker.dataset.confirm) || event.preventDefault());

// A second press of one button, while the first is on its way, sends nothing.
on("submit", "form[method=post]", (form, event) => {
  const pressed = event.submitter ?? form;
  if (pressed.ariaBusy) return event.preventDefault();
  pressed.ariaBusy = "true";
  const release = () => (pressed.ariaBusy = null);
  addEventListener("pagehide", release, { once: true });
  setTimeout(release, 5000); // the reader may have stopped it
});
