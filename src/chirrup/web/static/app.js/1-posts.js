
// Liking, voting and following in place; a post's menu; pictures.
on("click", "footer > button[form=act], [data-swap]", (button, event) => {
  event.preventDefault();
  const old = button.closest((button.dataset.swap ?? "footer") || "button");
  return whileBusy(button, async () => {
    const fresh = parse(await fragment(button.formAction, posting())).firstElementChild;
    const hadFocus = document.activeElement === button;
    old.replaceWith(fresh);
    if (hadFocus) (fresh.getElementsByClassName(button.className)[0] ?? fresh).focus();
  });
});

function closeMenus(except) {
  for (const menu of $$("footer > .popup, .menu[open]")) {
    if (menu.contains(except)) continue;
    const opener = menu.open ? $("summary", menu) : menu.previousElementSibling;
    if (menu.contains(document.activeElement)) opener.focus();
    if (menu.open) menu.open = false;
    else menu.remove(), (opener.ariaExpanded = "false");
  }
}

on("click", "[data-menu]", async (link, event) => {
  event.preventDefault();
  const wasOpen = link.ariaExpanded === "true";
  closeMenus();
  if (wasOpen) return;
  await whileBusy(link, async () => {
    const menu = element("div", { className: "popup menu-items" }, parse(await fragment(link.href)));
    link.after(menu);
    link.ariaExpanded = "true";
    menu.classList.toggle("upward", menu.getBoundingClientRect().bottom > innerHeight - 60);
    menu.firstElementChild.focus();
  });
});

on("click", "[data-toast]", async (button, event) => {
  event.preventDefault();
  toast(await fragment(button.formAction, posting()));
  closeMenus();
  if (!button.closest(".popup")) location.reload();
});

on("click", "[data-copy]", async (button, event) => {
  event.preventDefault();
  await navigator.clipboard.writeText(button.dataset.copy);
  toast("The link is copied.");
  closeMenus();
});

on("click", "[data-inline]", (link, event) => {
  event.preventDefault();
  if (link.nextElementSibling) return link.nextElementSibling.remove();
  return whileBusy(link, async () => link.after(parse(await fragment(link.href))));
});

on("click", "[data-picture]", (link, event) => {
  event.preventDefault();
  const { alt } = $("img", link);
  const caption = element("p", { dir: "auto" }, alt);
  showDialog("picture", "Picture", element("img", { src: link.href, alt: "" }), caption);
});

// A click on a post's words opens it, unless it selects them or closes a menu.
on("click", "body", (_, { target }) => {
  const hadMenu = $("footer > .popup, .menu[open]");
  closeMenus(target);
  const isPlain = !target.closest("a, button, label, summary, video, audio, .popup");
  const post = target.closest(".quote, :not(.focus) > .post");
  if (post && isPlain && !hadMenu && !target.closest("form") && getSelection().isCollapsed) {
    $(":scope > header > .when", post)?.click();
  }
});

function showShares(form) {
  const sliders = $$("[type=range]", form);
  const whole = sliders.reduce((sum, slider) => sum + slider.valueAsNumber, 0) || 1;
  for (const slider of sliders) {
    const share = $("b", slider.parentNode) ?? element("b", { ariaHidden: "true" });
    share.textContent = `${Math.round((100 * slider.value) / whole)}%`;
    if (!share.parentNode) slider.before(share);
  }
}

$$(".weights").forEach(showShares);
on("input", ".weights", showShares);
