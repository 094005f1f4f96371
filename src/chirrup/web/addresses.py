"""What the parts of a page's address name."""

from chirrup.model.accounts import AccountView
from chirrup.model.errors import NotFound
from chirrup.reads.accounts import account_named
from chirrup.reads.scene import Scene


async def author_at(scene: Scene, name: str, id: int) -> AccountView:
    """Of `/@name/id`. A post is not found under another's name."""
    author = await account_named(scene.core, name)
    if (await scene.one(id)).account_id != author.id:
        raise NotFound
    return author
