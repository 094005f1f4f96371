"""The home, list, public and hashtag timelines: each a feed and a rule."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from chirrup.core import Core
from chirrup.model.feed_rules import FeedRule, belongs_in_home, belongs_in_list, belongs_in_public
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.model.text import tag_key
from chirrup.model.viewer import Viewer
from chirrup.reads.feeds import read_feed
from chirrup.reads.lists import own_list
from chirrup.reads.scene import Scene
from chirrup.timelines.combined_tags import combined_tags
from chirrup.timelines.planner import Feed
from chirrup.timelines.streams import PUBLIC, PUBLIC_KEYS, PUBLIC_MEDIA, TAG, TAG_MEDIA

_PUBLIC_FEED = Feed([(PUBLIC, PUBLIC_KEYS)])
_PUBLIC_MEDIA_FEED = Feed([(PUBLIC_MEDIA, PUBLIC_KEYS)], is_sparse=True)


class Timeline(NamedTuple):
    """Pages and live updates are both made from this pair, so they cannot differ."""

    feed: Feed
    rule: FeedRule


def home_feed(viewer: Viewer) -> Feed:
    tags = viewer.followed_tags
    return Feed([(TAG, list(tags))] if tags else (), viewer.home_authors, viewer.id)


def home(viewer: Viewer) -> Timeline:
    return Timeline(home_feed(viewer), belongs_in_home)


async def of_list(core: Core, viewer: Viewer, list_id: int) -> Timeline:
    view = await own_list(core, viewer.id, list_id)
    return Timeline(Feed((), view.authors), partial(belongs_in_list, view))


def public(*, only_media: bool = False) -> Timeline:
    if only_media:
        return Timeline(_PUBLIC_MEDIA_FEED, _is_public_media)
    return Timeline(_PUBLIC_FEED, belongs_in_public)


def tagged(
    any_of: Sequence[str],
    all_of: Sequence[str] = (),
    none_of: Sequence[str] = (),
    *,
    only_media: bool = False,
) -> Timeline:
    wanted, required, unwanted = (set(map(tag_key, names)) for names in (any_of, all_of, none_of))
    is_public = public(only_media=only_media).rule

    def rule(viewer: Viewer, post: PostView, original: PostView | None) -> bool:
        return (
            not wanted.isdisjoint(post.tags)  # an edit can take a tag away
            and required.issubset(post.tags)
            and unwanted.isdisjoint(post.tags)
            and is_public(viewer, post, original)
        )

    if required or unwanted:
        stream = combined_tags(required, unwanted, only_media=only_media)
    else:
        stream = TAG_MEDIA if only_media else TAG
    return Timeline(Feed([(stream, list(wanted))], is_sparse=bool(required) or only_media), rule)


async def home_timeline(scene: Scene, span: Span) -> Page[PostView]:
    return await read_feed(scene, *home(scene.viewer), span)


def _is_public_media(viewer: Viewer, post: PostView, original: PostView | None) -> bool:
    return bool(post.media_ids) and belongs_in_public(viewer, post, original)
