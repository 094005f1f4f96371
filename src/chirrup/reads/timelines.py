"""The home, public and hashtag timelines: each a feed and a rule."""

from collections.abc import Sequence

from chirrup.model.feed_rules import belongs_in_home, belongs_in_public
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.model.text import tag_key
from chirrup.model.viewer import Viewer
from chirrup.reads.feeds import read_feed
from chirrup.reads.scene import Scene
from chirrup.timelines.planner import Feed
from chirrup.timelines.streams import PUBLIC, PUBLIC_KEYS, TAG

_PUBLIC_FEED = Feed([(PUBLIC, PUBLIC_KEYS)])


def home_feed(viewer: Viewer) -> Feed:
    return Feed((), viewer.home_authors, viewer.id)


async def home_timeline(scene: Scene, span: Span) -> Page[PostView]:
    return await read_feed(scene, home_feed(scene.viewer), belongs_in_home, span)


async def public_timeline(scene: Scene, span: Span, *, only_media: bool = False) -> Page[PostView]:
    def rule(viewer: Viewer, post: PostView, original: PostView | None) -> bool:
        return belongs_in_public(viewer, post, original) and bool(post.media_ids or not only_media)

    return await read_feed(scene, _PUBLIC_FEED, rule, span)


async def tag_timeline(
    scene: Scene,
    span: Span,
    any_of: Sequence[str],
    all_of: Sequence[str] = (),
    none_of: Sequence[str] = (),
    *,
    only_media: bool = False,
) -> Page[PostView]:
    wanted, required, unwanted = (set(map(tag_key, names)) for names in (any_of, all_of, none_of))

    def rule(viewer: Viewer, post: PostView, original: PostView | None) -> bool:
        return (
            not wanted.isdisjoint(post.tags)  # an edit can take a tag away
            and required.issubset(post.tags)
            and unwanted.isdisjoint(post.tags)
            and bool(post.media_ids or not only_media)
            and belongs_in_public(viewer, post, original)
        )

    return await read_feed(scene, Feed([(TAG, list(wanted))]), rule, span)
