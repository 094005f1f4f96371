"""Posts, cached with the part of their JSON that every reader shares."""

from collections import defaultdict
from collections.abc import Mapping

from chirrup.backends.reloading import Reloadable
from chirrup.core import Core
from chirrup.model.counters import Counter
from chirrup.model.posts import PostView
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.rendering import render_posts
from chirrup.store import marks, views
from chirrup.store import posts as store

# A post carries up to this many of its boosts, for the rule on repeats. Past that, SQL is asked.
_MOST_BOOSTS_CARRIED = 32

_REPLIES, _BOOSTS, _LIKES, _QUOTES = Counter.REPLIES, Counter.BOOSTS, Counter.LIKES, Counter.QUOTES
_ENDING = (
    b'%b,"replies_count":%d,"reblogs_count":%d,"favourites_count":%d,"quotes_count":%d,"account":'
)


async def _load(
    core: Core, ids: list[int], expired: Mapping[int, PostView] = {}, *, for_staff: bool = False
) -> dict[int, PostView]:
    rows = await views.posts(core.db, ids, for_staff=for_staff)
    posts = {}
    changed = []
    for post, username, _ in rows:
        posts[post.id] = post
        before = expired.get(post.id)
        if before and store.POSTS.same_row(before, post):
            post.mentioned, post.tags, post.emojis = before.mentioned, before.tags, before.emojis
            post.is_plain = before.is_plain
            post.json = before.json[: before.json.rindex(b',"replies_count":')]
        else:
            changed.append((post, username))
    if changed:
        await render_posts(core, changed)
    carrying = []
    for post, _, counted in rows:
        if _write_counts(post, counted):
            carrying.append(post.id)
    if carrying:
        await _attach_boosts(core, posts, carrying)
    return posts


async def even_if_removed(core: Core, ids: list[int]) -> dict[int, PostView]:
    """Never cached. The caller answers for who is shown them."""
    return await _load(core, ids, for_staff=True)


def _needs(id: int, post: PostView) -> list[tuple[str, int]]:
    linked = [("post", id) for id in (post.boost_of_id, post.quote_of_id) if id]
    return [(ACCOUNTS.name, post.account_id), *linked]


POSTS = Reloadable(
    "post",
    PostView,
    _load,
    megabytes=64,
    weigh=lambda post: 450 + len(post.json) + len(post.text) + 700 * len(post.attachments),
    needs=_needs,
    reload=_load,
)


def _write_counts(post: PostView, counted: views.Counted) -> bool:
    """True if it has boosts to carry."""
    count = counted.get
    boosts = count(_BOOSTS, 0)
    post.json = _ENDING % (
        post.json,
        count(_REPLIES, 0),
        boosts,
        count(_LIKES, 0),
        count(_QUOTES, 0),
    )
    if post.poll:
        options = range(Counter.FIRST_OPTION, Counter.FIRST_OPTION + len(post.poll.options))
        post.votes = tuple(count(counter, 0) for counter in (Counter.VOTERS, *options))
    if boosts > _MOST_BOOSTS_CARRIED:
        post.boosts = None
    return 0 < boosts <= _MOST_BOOSTS_CARRIED


async def _attach_boosts(core: Core, posts: dict[int, PostView], ids: list[int]) -> None:
    boosts = defaultdict(list)
    for post_id, boost_id, account_id in await marks.boosts(core.db, ids):
        boosts[post_id].append((boost_id, account_id))
    for post_id, found in boosts.items():
        posts[post_id].boosts = tuple(sorted(found))
