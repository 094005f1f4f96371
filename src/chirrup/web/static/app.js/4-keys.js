
// Shortcuts. A page adds its own with `data-key` on a link or a button.
const ITEMS = ".post, [data-item]";
const ON_A_POST = {
  o: ["Open the post", ":scope > header > .when"],
  r: ["Reply", ":scope > footer > a"],
  l: ["Like", ":scope > footer > .like"],
  b: ["Boost", ":scope > footer > .boost"],
  m: ["Open its menu", "[data-menu]"],
  x: ["Show what a warning hides", ".warning > summary"],
};
const PLACES = {
  n: ["New post", "/compose"],
  "/": ["Search", "/search"],
  "g h": ["Home", "/home"],
  "g n": ["Notifications", "/notifications"],
  "g e": ["Explore", "/explore"],
  "g b": ["Bookmarks", "/bookmarks"],
};
const currentItem = () => document.activeElement.closest("[data-item]") ?? document.activeElement.closest(ITEMS);
let prefix = "";

function focusItem(item) {
  item.tabIndex = -1;
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const items = $$(ITEMS).filter((item) => !item.parentNode.closest(ITEMS));
  const at = items.indexOf(currentItem());
  const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top > 50) : items[at + by];
  if (next) focusItem(next);
}

function showHelp() {
  const named = (table) => Object.entries(table).map(([key, [label]]) => [key, label]);
  const own = new Map($$("[data-key]").map((each) => [each.dataset.key, each.textContent]));
  const keys = new Map([
    ["j", "Next"], ["k", "Previous"], ...named(ON_A_POST), [".", "Show new posts"],
    ...named(PLACES), ["Ctrl Enter", "Send a post"], ...own,
  ]);
  const rows = [...keys].flatMap(([key, label]) => [
    element("dt", {}, element("kbd", {}, key)),
    element("dd", {}, label),
  ]);
  const isOn = !localStorage.getItem("no keys");
  const toggle = element("button", { className: "quiet small" }, `Turn them ${isOn ? "off" : "on"}`);
  toggle.onclick = () => localStorage.setItem("no keys", isOn ? "1" : "");
  const title = "Keyboard shortcuts";
  showDialog("", title, element("h2", {}, title), element("dl", { className: "facts" }, ...rows), toggle);
}

function press(key) {
  const item = currentItem();
  const keyed = $$("[data-key]").filter((each) => each.dataset.key === key);
  const own = keyed.find((each) => [item, null].includes(each.closest("[data-item]")));
  if (own) own.focus(), own.click();
  else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (key === "." && notice.isConnected) notice.click();
  else if (key in ON_A_POST && item) $(ON_A_POST[key][1], item)?.click();
  else if (key in PLACES) location.assign(PLACES[key][1]);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return closeMenus();
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "?") return showHelp();
  if (localStorage.getItem("no keys")) return;
  const key = prefix + event.key;
  prefix = key === "g" ? "g " : "";
  if (press(key)) event.preventDefault();
});
