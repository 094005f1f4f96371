
// Endless scroll. If a page fails to load, its link stays, to try again with.
const nearEnd = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && loadOlder(entry.target)),
  { rootMargin: "800px" },
);

function watchEnd() {
  const paging = $("[data-list] + .paging");
  if (paging) nearEnd.observe(paging);
}

function loadOlder(paging) {
  return whileBusy(paging, async () => {
    const list = $("[data-list]", await wholePage($("a", paging).href));
    if (!list) return paging.remove();
    localize(list);
    const next = list.nextElementSibling;
    paging.previousElementSibling.append(...list.children);
    paging.replaceWith(...(next?.matches(".paging") ? [next] : []));
    watchEnd();
  }).catch((error) => toast(error.message));
}

watchEnd();

// New posts wait behind a button, so that nothing moves under the reader.
const live = act && $("[data-live]")?.dataset.live;
const waiting = new Set();
const notice = element("button", { className: "new-posts small", onclick: showNewPosts });
let stream;

function announce() {
  if (!waiting.size) return notice.remove();
  const { left, width } = $("main").getBoundingClientRect();
  notice.style.left = `${left + width / 2}px`;
  notice.textContent = waiting.size === 1 ? "1 new post" : `${waiting.size} new posts`;
  $("main").prepend(notice);
}

async function newestPosts() {
  const page = await wholePage(location.pathname);
  const posts = $$("[data-list] > .post", page);
  const known = posts.findIndex((post) => document.getElementById(post.id));
  return { page, posts: known < 0 ? posts : posts.slice(0, known), meetsKnown: known >= 0 };
}

function showNewPosts() {
  return whileBusy(notice, async () => {
    waiting.clear();
    const { page, posts, meetsKnown } = await newestPosts();
    if (meetsKnown) $("[data-list]").prepend(...posts);
    else $(".content").replaceWith($(".content", page)), watchEnd();
    announce();
    scrollTo(0, 0);
    if (posts.length) focusItem(posts[0]);
  }).catch((error) => toast(error.message));
}

async function showUnread() {
  const link = $(".navigation [href='/notifications']");
  const count = link ? Number(await fragment("/live/unread").catch(() => 0)) : 0;
  $(".unread")?.remove();
  if (count) link.append(element("b", { className: "unread" }, count > 9 ? "9+" : count));
}

// A hidden tab lets go of its stream: a browser opens only six connections to a server.
async function listen(mayHaveMissed) {
  stream?.close();
  if (document.hidden || !act) return;
  const seen = $("[data-once-seen]");
  if (seen) await request(seen.formAction, posting()).then(() => seen.remove(), () => {});
  showUnread();
  if (!live) return;
  stream = new EventSource(`/live?${live}`);
  stream.onopen = async () => {
    document.body.dataset.listening = "";
    const missed = mayHaveMissed ? (await newestPosts().catch(() => null))?.posts : [];
    mayHaveMissed = true;
    missed?.forEach((post) => waiting.add(post.id));
    announce();
  };
  stream.addEventListener("notification", showUnread);
  stream.addEventListener("update", ({ data }) => {
    const status = JSON.parse(data);
    const isHidden = status.filtered.some(({ filter }) => filter.filter_action === "hide");
    if (!isHidden && !document.getElementById(`p${status.id}`)) waiting.add(`p${status.id}`);
    announce();
  });
  stream.addEventListener("delete", ({ data }) => {
    waiting.delete(`p${data}`);
    document.getElementById(`p${data}`)?.remove();
    announce();
  });
}

listen(false);
document.addEventListener("visibilitychange", () => listen(true));

// The reading position is the post at the top of the window, once scrolling has rested.
if ($("[data-position]")) {
  let timer, kept;
  const keep = () => {
    timer = clearTimeout(timer);
    const top = $$("[data-list] > .post").find((post) => post.getBoundingClientRect().bottom > 100);
    if (!top || top === kept) return;
    kept = top;
    const options = { ...posting([["id", top.id.slice(1)]]), keepalive: true };
    request("/home/position", options).catch(() => (kept = null));
  };
  addEventListener("scroll", () => (clearTimeout(timer), (timer = setTimeout(keep, 2000))));
  addEventListener("pagehide", () => timer && keep());
}
