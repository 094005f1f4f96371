"""Finds posts by the addresses that exported files hold."""

import re
from collections.abc import Sequence

from chirrup.core import Core
from chirrup.model.errors import Forbidden
from chirrup.model.ids import parse_id
from chirrup.model.posts import PostView
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.scene import Scene
from chirrup.reads.viewers import VIEWERS

# With any host: a server's address can change, and an id and its author's name say enough.
_POST = re.compile(r"https?://[^/]+/@(\w+)/([0-9]+)(?:/activity)?/?", re.IGNORECASE)


def post_id_in(address: str) -> int | None:
    return parse_id(found[2]) if (found := _POST.fullmatch(address)) else None


async def scene_of(core: Core, account_id: int) -> Scene:
    """For work that goes on long after its request, and ends if the account is suspended."""
    await core.freshness.before_read()
    viewer = await core.load_one(VIEWERS, account_id)
    if viewer is None or not await core.load_one(ACCOUNTS, account_id):
        raise Forbidden("The account is no longer active")
    return Scene(core, viewer)


async def posts_at(scene: Scene, addresses: Sequence[str]) -> dict[str, PostView]:
    """Those that are posts of this server which the viewer may see."""
    ids = {address: id for address in addresses if (id := post_id_in(address))}
    visible = {post.id: post for post in await scene.visible(list(ids.values()))} if ids else {}
    return {
        address: post
        for address, id in ids.items()
        if (post := visible.get(id))
        and not post.boost_of_id
        and f"/@{scene.accounts[post.account_id].username}/".lower() in address.lower()
    }
