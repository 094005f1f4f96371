
const composer = $(".composer");
const written = composer?.elements.status;
const draftName = `draft ${composer?.dataset.draft}`;
const NOT_KEPT = ["csrf", "back", "file", "utc_offset"];
const uploads = new Set();

function complain(text) {
  $(".notice", composer)?.remove();
  if (!text) return;
  composer.prepend(element("p", { className: "notice danger", role: "alert" }, text));
  composer.scrollIntoView({ block: "nearest" });
}

// Characters are counted here. Links and other servers' names count by the server's own rules.
let counting;
function count() {
  const [text, warning] = [written.value.trim(), composer.elements.spoiler_text.value.trim()];
  const characters = (words) => [...new Intl.Segmenter().segment(words)].length;
  const show = (length) => {
    const left = composer.dataset.limit - length;
    Object.assign($("output", composer), { value: left, className: left < 0 ? "over" : "" });
  };
  show(characters(text.replace(/https?:\/\/\S+/gi, "x".repeat(23))) + characters(warning));
  clearTimeout(counting);
  if (!/:\/\/|\w@/.test(text)) return;
  const mine = (counting = setTimeout(async () => {
    const words = posting([["status", text], ["spoiler_text", warning]]);
    const length = await fragment("/compose/count", words).catch(() => null);
    if (length && mine === counting) show(length);
  }, 400));
}

function keepDraft() {
  const fields = [...new FormData(composer)].filter(([name]) => !NOT_KEPT.includes(name));
  const isEmpty = !written.value.trim() && !$(".attachment", composer);
  if (isEmpty) localStorage.removeItem(draftName);
  else localStorage.setItem(draftName, JSON.stringify(fields));
}

async function restoreDraft() {
  const fields = JSON.parse(localStorage.getItem(draftName));
  if (!fields) return;
  const left = new URLSearchParams(fields);
  const options = left.getAll("poll[options][]");
  for (const field of composer.elements) {
    const values = left.getAll(field.name);
    if (!values.length || field.name.startsWith("attached")) continue;
    if (field.type === "checkbox") field.checked = values.includes("1");
    else if (field.name === "poll[options][]") field.value = options.shift();
    // With its key, a draft whose answer was lost is not posted twice.
    else if (field.type !== "hidden" || field.name === "key") field.value = values[0];
    if (field.matches(".drawer input:not([type]), [name=spoiler_text], [name=when]") && field.value) {
      field.closest("details").open = true;
    }
  }
  const attached = fields.filter(([name]) => name.startsWith("attached"));
  const rows = attached.length ? await fragment("/compose/restore", posting(attached)) : "";
  $(".attachments").replaceChildren(parse(rows));
}

// Not `fetch`, which tells nothing of an upload's progress.
function upload(file) {
  if ($$(".attachment").length >= 4) return complain("A post can have 4 attachments.");
  const bar = element("progress", { ariaLabel: `Uploading ${file.name}` });
  const row = element("div", { className: "attachment" }, element("small", {}, file.name), bar);
  const body = new FormData(act);
  const sending = new XMLHttpRequest();
  body.append("file", file);
  $(".attachments").append(row);
  sending.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
  sending.upload.onload = () => bar.removeAttribute("value");
  const done = new Promise((resolve) => (sending.onloadend = resolve)).then(() => {
    const isGood = sending.status === 200;
    row.replaceWith(parse(isGood ? sending.responseText : ""));
    if (!isGood) complain(`${file.name}: ${sending.responseText || OFFLINE}`);
    uploads.delete(done);
    keepDraft();
    return isGood;
  });
  uploads.add(done);
  sending.open("POST", "/compose/media");
  for (const header of Object.entries(FRAGMENT)) sending.setRequestHeader(...header);
  sending.send(body);
}

async function publish(event) {
  event.preventDefault();
  if (event.submitter?.name === "remove") {
    event.submitter.closest(".attachment").remove();
    written.focus();
    return keepDraft();
  }
  await whileBusy(composer, async () => {
    if ((await Promise.all(uploads)).includes(false)) return;
    const body = new FormData(composer);
    // The offset on that day, which summer time can make another than today's.
    if (body.get("when")) body.set("utc_offset", -new Date(body.get("when")).getTimezoneOffset());
    const response = await request(composer.action, { method: "POST", body });
    localStorage.removeItem(draftName);
    location.replace(response.headers.get("location")); // Back does not offer it again
  }).catch((error) => complain(error.message === LOGGED_OUT ? `${LOGGED_OUT} Your draft is kept.` : error.message));
}

// Completing @names, #tags and :emoji:.
const offers = element("div", { className: "popup menu-items", role: "listbox", ariaLabel: "Suggestions" });
const wordAtCursor = () =>
  written.value.slice(0, written.selectionEnd).match(/(?<=^|\s)([@#]|:\w)[\p{L}\p{M}\p{N}_]+$/u)?.[0];
let offering;

function choose(offer) {
  for (const each of offers.children) each.ariaSelected = each === offer;
  written.ariaActiveDescendantElement = offer;
}

function offer() {
  const word = wordAtCursor();
  clearTimeout(offering);
  if (!word) return offers.remove();
  offering = setTimeout(async () => {
    const html = await fragment(`/compose/complete?${new URLSearchParams({ word })}`).catch(() => "");
    if (word !== wordAtCursor()) return;
    offers.replaceChildren(parse(html));
    if (!offers.firstElementChild) return offers.remove();
    written.after(offers);
    choose(offers.firstElementChild);
  }, 120);
}

function accept(chosen) {
  const end = written.selectionEnd;
  written.setRangeText(`${chosen.dataset.word} `, end - (wordAtCursor() ?? "").length, end, "end");
  written.dispatchEvent(new Event("input", { bubbles: true }));
}

function steer(event) {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return composer.requestSubmit();
  if (!offers.isConnected) return;
  const chosen = $("[aria-selected=true]", offers);
  if (event.key === "Escape") offers.remove();
  else if (event.key === "ArrowDown") choose(chosen.nextElementSibling ?? offers.firstElementChild);
  else if (event.key === "ArrowUp") choose(chosen.previousElementSibling ?? offers.lastElementChild);
  else if (event.key === "Enter" || event.key === "Tab") accept(chosen);
  else return;
  event.preventDefault();
}

if (composer) {
  const picker = composer.elements.file;
  const take = (event, { files }) => files.length && (event.preventDefault(), [...files].forEach(upload));
  picker.multiple = true;
  picker.onchange = (event) => (take(event, picker), (picker.value = ""));
  composer.onpaste = (event) => take(event, event.clipboardData);
  composer.ondrop = (event) => take(event, event.dataTransfer);
  composer.ondragover = (event) => event.dataTransfer.types.includes("Files") && event.preventDefault();
  composer.oninput = () => (count(), keepDraft());
  composer.onsubmit = publish;
  composer.addEventListener("keydown", steer);
  written.oninput = offer;
  written.onblur = () => offers.remove();
  on("mousedown", "[data-word]", (chosen, event) => (event.preventDefault(), accept(chosen)));
  if ("fresh" in composer.dataset) restoreDraft().catch((error) => complain(error.message));
  written.selectionStart = written.value.length;
  count();
}
