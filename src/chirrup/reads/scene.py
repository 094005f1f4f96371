"""Loads posts for one reader, and keeps only those that the reader may see."""

from collections.abc import Sequence

from chirrup.core import Core
from chirrup.model.accounts import AccountView
from chirrup.model.entities.statuses import QuoteState
from chirrup.model.errors import NotFound
from chirrup.model.feed_rules import FeedRule
from chirrup.model.policy import can_view
from chirrup.model.posts import PostView, Visibility
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.posts import POSTS

_LINKS_FOLLOWED = 3  # a boost, of a quote, of a quote


class Scene:
    """The posts and accounts that one answer is made from. Posts reach a door only through it."""

    __slots__ = ("_limited", "accounts", "core", "posts", "sought", "viewer")

    def __init__(self, core: Core, viewer: Viewer) -> None:
        self.core = core
        self.viewer = viewer
        self.posts: dict[int, PostView] = {}  # also those boosted or quoted, not yet checked
        self.accounts: dict[int, AccountView] = {}
        self.sought = 0  # the account whose page or thread the reader has opened
        self._limited: list[int] = []

    async def visible(self, ids: Sequence[int], rule: FeedRule | None = None) -> list[PostView]:
        """In the order given. With a rule, only those that also belong in its feed."""
        await self._load(ids)
        viewer, posts = self.viewer, self.posts
        shown = []
        for id in ids:
            post = posts.get(id)
            if post is None or not can_view(viewer, post):
                continue
            original = None
            if post.boost_of_id:
                original = posts.get(post.boost_of_id)
                if original is None or not can_view(viewer, original):
                    continue
            if rule is None or rule(viewer, post, original):
                shown.append(post)
        if self._limited and rule:
            return [post for post in shown if not self.is_out_of_reach(post)]
        return shown

    def is_out_of_reach(self, post: PostView) -> bool:
        """Feeds bring a limited account's posts only to its followers, also when boosted."""
        viewer, shown = self.viewer, self.posts[post.boost_of_id or post.id]
        return post.visibility != Visibility.DIRECT and any(
            id in self._limited
            and id not in viewer.following
            and id not in (viewer.id, self.sought)
            for id in (post.account_id, shown.account_id)
        )

    async def one(self, id: int) -> PostView:
        if shown := await self.visible((id,)):
            return shown[0]
        raise NotFound

    async def original(self, id: int) -> PostView:
        """What a like, a reply or a quote is meant for: given a boost, the post boosted."""
        post = await self.one(id)
        return self.posts[post.boost_of_id] if post.boost_of_id else post

    def quoted_by(self, post: PostView) -> tuple[QuoteState, PostView | None]:
        """The post that a visible one quotes, if the reader may see that too."""
        viewer = self.viewer
        quoted = self.posts.get(post.quote_of_id or 0)
        if post.quote_revoked:
            return "revoked", None
        if quoted is None or not can_view(viewer, quoted):
            return "deleted", None  # hidden and missing look alike
        if quoted.account_id in viewer.blocking:
            return "blocked_account", quoted
        return "muted_account" if quoted.account_id in viewer.muting else "accepted", quoted

    async def _load(self, ids: Sequence[int]) -> None:
        core = self.core
        posts = await core.load(POSTS, ids)
        linked = [id for post in posts.values() if (id := post.boost_of_id or post.quote_of_id)]
        if linked:
            for _ in range(_LINKS_FOLLOWED):
                inner = await core.load(POSTS, linked)
                posts |= inner
                linked = [post.quote_of_id for post in inner.values() if post.quote_of_id]
                if not linked:
                    break
        author_ids = {post.account_id for post in posts.values()}
        authors = await core.load(ACCOUNTS, author_ids)
        for author in authors.values():
            if author.limited:
                self._limited.append(author.id)
        if len(authors) < len(author_ids):
            posts = {id: post for id, post in posts.items() if post.account_id in authors}
        if self.accounts or self.posts:
            self.posts |= posts
            self.accounts |= authors
        else:
            self.posts, self.accounts = posts, authors
