"""Posts, cached with the part of their JSON that every reader shares."""

from collections import defaultdict

import msgspec

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model import clock, markup
from chirrup.model.counters import Counter
from chirrup.model.entities import statuses as entities
from chirrup.model.ids import time_of
from chirrup.model.oauth import App
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES, PostView
from chirrup.model.text import find_entities, tags_in
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.emoji import emoji_in_each
from chirrup.reads.oauth import APPS
from chirrup.store import accounts, counts, marks
from chirrup.store import posts as store

# A post carries up to this many of its boosts, for the rule on repeats. Past that, SQL is asked.
_MOST_BOOSTS_CARRIED = 32


async def _load(core: Core, ids: list[int]) -> dict[int, PostView]:
    rows = await store.by_ids(core.db, ids)
    if not rows:
        return {}
    counted = await counts.of(core.db, ids)
    app_ids = {post.app_id for post, _ in rows if post.app_id}
    apps = await core.load(APPS, app_ids) if app_ids else {}
    quoted_ids = [post.quote_of_account_id for post, _ in rows if post.quote_of_account_id]
    quoted = await accounts.by_ids(core.db, quoted_ids) if quoted_ids else ()
    usernames = {account.id: account.username for account in quoted}
    emoji = await emoji_in_each(core, [_words(post) for post, _ in rows])
    views = {}
    for (post, username), emojis in zip(rows, emoji, strict=True):
        post.emojis = emojis
        usernames[post.account_id] = username
        _complete(post, usernames, apps.get(post.app_id or 0), counted, core.settings.url)
        views[post.id] = post
    await _attach_boosts(core, views, counted)
    return views


def _words(post: PostView) -> str:
    return "\n".join((post.text, post.warning, *(post.poll.options if post.poll else ())))


def _needs(id: int, post: PostView) -> list[tuple[str, int]]:
    linked = [("post", id) for id in (post.boost_of_id, post.quote_of_id) if id]
    return [(ACCOUNTS.name, post.account_id), *linked]


POSTS = Cached(
    "post",
    PostView,
    _load,
    megabytes=64,
    weigh=lambda post: 450 + len(post.json) + len(post.text),
    needs=_needs,
)


async def _attach_boosts(core: Core, views: dict[int, PostView], counted: counts.Counts) -> None:
    carrying = []
    for (id, counter), amount in counted.items():
        if counter == Counter.BOOSTS and amount and id in views:
            if amount > _MOST_BOOSTS_CARRIED:
                views[id].boosts = None
            else:
                carrying.append(id)
    if carrying:
        boosts = defaultdict(list)
        for post_id, boost_id, account_id in await marks.boosts(core.db, carrying):
            boosts[post_id].append((boost_id, account_id))
        for post_id, found in boosts.items():
            views[post_id].boosts = tuple(found)


def _complete(
    post: PostView,
    usernames: dict[int, str],
    app: App | None,
    counted: counts.Counts,
    base_url: str,
) -> None:
    id = post.id
    found = find_entities(post.text)
    tags = tags_in(found)
    url = markup.post_url(base_url, usernames[post.account_id], id)
    content = markup.to_html(post.text, found, post.mentions, base_url)
    if post.quote_of_id and post.quote_of_account_id and not post.quote_revoked:
        quoted = markup.post_url(base_url, usernames[post.quote_of_account_id], post.quote_of_id)
        if quoted not in post.text:  # for apps that know nothing of quotes; the others hide it
            content = f'<p class="quote-inline">RE: {markup.link_html(quoted)}</p>{content}'
    body = entities.StatusBody(
        id=str(id),
        created_at=clock.iso(time_of(id)),
        in_reply_to_id=str(post.reply_to_id) if post.reply_to_id else None,
        in_reply_to_account_id=str(post.reply_to_account_id) if post.reply_to_id else None,
        sensitive=post.sensitive,
        spoiler_text=post.warning,
        visibility=VISIBILITY_NAMES[post.visibility],
        language=post.language,
        uri=url,
        url=url,
        replies_count=counted.get((id, Counter.REPLIES), 0),
        reblogs_count=counted.get((id, Counter.BOOSTS), 0),
        favourites_count=counted.get((id, Counter.LIKES), 0),
        quotes_count=counted.get((id, Counter.QUOTES), 0),
        edited_at=clock.iso(post.edited_at) if post.edited_at else None,
        content=content,
        reply_policy=AUDIENCE_NAMES[post.reply_policy],
        application=entities.StatusApplication(app.name, app.website) if app else None,
        emojis=post.emojis,
        mentions=[
            entities.StatusMention(str(id), name, name, markup.profile_url(base_url, name))
            for id, name in post.mentions
        ],
        tags=[entities.StatusTag(name, markup.tag_url(base_url, name)) for name in tags.values()],
    )
    post.mentioned = tuple([id for id, _ in post.mentions])
    post.tags = tuple(tags)
    if post.poll:
        options = range(Counter.FIRST_OPTION, Counter.FIRST_OPTION + len(post.poll.options))
        post.votes = tuple(counted.get((id, counter), 0) for counter in (Counter.VOTERS, *options))
    post.json = msgspec.json.encode(body)[:-1] + b',"account":'
