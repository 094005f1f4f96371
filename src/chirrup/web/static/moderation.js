// What the queue adds to the shortcuts that every page has.
document.addEventListener("click", (event) => {
  const current = event.target.closest(".case");
  const text = current?.querySelector("textarea");
  if (event.target.closest(".reveal")) current.classList.toggle("revealed");
  if (event.target.closest(".needs-text") && !text.value.trim()) {
    event.preventDefault();
    text.focus();
  }
});

window.addEventListener("keydown", (event) => {
  const current = event.target.closest(".case");
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") current?.focus();
  } else if (current && event.repeat && !"jk".includes(event.key)) {
    event.stopPropagation(); // a key that is held down must not decide one case after another
  }
}, true);

if (document.querySelector(".verdict")) {
  const named = document.querySelector(".case:target");
  (named ?? document.querySelector(".case")).focus({ preventScroll: true });
}
