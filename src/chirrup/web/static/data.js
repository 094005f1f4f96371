// Shows how far an upload is, and keeps the list of imports and exports up to date.

const FRAGMENT = "x-chirrup-fragment";
const list = document.querySelector("#transfers");
let timer;

async function refresh() {
  const response = await fetch("/settings/data", { headers: { [FRAGMENT]: "1" } }).catch(() => null);
  if (response?.ok) {
    const fresh = document.createElement("div");
    fresh.innerHTML = await response.text();
    merge(fresh);
  }
  // A server that is restarting will go on with the work, so only a refusal ends the asking.
  if (!response || response.ok || response.status >= 429) watch();
}

// Cards that have not changed stay, with their focus and whatever was unfolded in them.
function merge(fresh) {
  const [section, wanted] = [list, fresh].map((each) => each.querySelector("section"));
  const ids = (each) => [...(each?.querySelectorAll("article") ?? [])].map((card) => card.id).join();
  if (!section || ids(section) !== ids(wanted)) return list.replaceChildren(...fresh.childNodes);
  section.toggleAttribute("data-busy", wanted.hasAttribute("data-busy"));
  for (const card of wanted.querySelectorAll("article")) {
    const shown = document.getElementById(card.id);
    if (shown.textContent === card.textContent) continue;
    const hadFocus = shown.contains(document.activeElement);
    shown.replaceWith(card);
    if (hadFocus) card.querySelector("a, button").focus({ preventScroll: true });
  }
}

function watch() {
  clearTimeout(timer);
  if (list.querySelector("[data-busy]")) timer = setTimeout(refresh, document.hidden ? 15000 : 1500);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function upload(event) {
  event.preventDefault();
  event.stopPropagation();
  const form = event.target;
  const button = form.querySelector("button");
  const refuse = (why) => button.parentNode.before(element("p", { className: "notice danger", role: "alert" }, why));
  form.querySelector("[role=alert]")?.remove();
  const most = Number(form.dataset.mostBytes);
  if (form.elements.file.files[0].size > most) {
    return refuse(`The file is over the limit of ${(most / 2 ** 20).toLocaleString("en")} MiB.`);
  }

  const bar = element("progress", { max: 1, value: 0 });
  const sending = element("label", { className: "sending" }, "Uploading. Keep this page open.", bar);
  const stay = (leaving) => leaving.preventDefault();
  const request = new XMLHttpRequest(); // `fetch` does not tell how much has been sent
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = async () => {
    removeEventListener("beforeunload", stay);
    sending.remove();
    button.disabled = false;
    if (request.status !== 200) {
      const isOurs = request.getResponseHeader("content-type")?.startsWith("text/plain");
      return refuse(isOurs ? request.responseText : "The upload was broken off. Try again.");
    }
    form.reset();
    await refresh();
    scrollTo(0, 0);
  };
  request.open("POST", form.action);
  request.setRequestHeader(FRAGMENT, "1");
  request.send(new FormData(form));
  addEventListener("beforeunload", stay);
  button.parentNode.before(sending);
  button.disabled = true;
}

for (const form of document.querySelectorAll("[data-most-bytes]")) form.addEventListener("submit", upload);
watch();
