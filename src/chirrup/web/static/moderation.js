// The queue's keys. Each presses a button of the focused case, so all works without them too.
const cases = [...document.querySelectorAll("article.case")];
const focused = () => document.activeElement.closest("article.case");

function go(to) {
  to?.focus({ preventScroll: true });
  to?.scrollIntoView({ block: "nearest" });
}

function press(key, current) {
  const selector = `[aria-keyshortcuts="${key}"]`;
  const text = current?.querySelector("textarea");
  if (key === "j" || key === "k") {
    go(cases[current ? cases.indexOf(current) + (key === "j" ? 1 : -1) : 0]);
  } else if (key === "v") {
    current?.classList.toggle("revealed");
  } else if (key === "t" || (key === "n" && text?.value === "")) {
    text?.focus();
  } else {
    const button = current?.querySelector(selector) ?? document.querySelector(`.last-decision ${selector}`);
    button?.click();
    return Boolean(button);
  }
  return true;
}

let previous = "";

// While capturing, so that the shortcuts of other pages do not act as well.
window.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") go(focused());
    return;
  }
  const endsChord = previous === "g"; // "g" and a letter go to another page
  previous = event.key;
  // A key that is held down must not decide one case after another.
  const mayAct = /^[jk]$/.test(event.key) || (/^[a-z]$/.test(event.key) && !event.repeat);
  if (mayAct && !endsChord && press(event.key, focused())) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

if (document.querySelector(".verdict")) {
  (cases.find((each) => `#${each.id}` === location.hash) ?? cases[0]).focus({ preventScroll: true });
}
