"""Who liked or boosted a post, and what the reader has liked or bookmarked."""

from functools import partial

from chirrup.model.accounts import AccountView
from chirrup.model.paging import Page, Span
from chirrup.model.posts import Mark, PostView
from chirrup.reads.paging import fill_page, page_of_accounts, page_of_posts
from chirrup.reads.scene import Scene
from chirrup.store import marks as store


async def marked_by(scene: Scene, post_id: int, mark: Mark, span: Span) -> Page[AccountView]:
    core, avoiding = scene.core, scene.viewer.avoiding
    pairs = partial(store.by_post, core.db, (await scene.original(post_id)).id, mark)
    if mark is not Mark.BOOST:
        return await page_of_accounts(core, span, pairs, avoiding)

    async def select(batch: list[tuple[int, int]]) -> tuple[list[AccountView], list[int]]:
        # A boost is a post, and may be for its author's followers only.
        boosts = await scene.visible([id for id, booster in batch if booster not in avoiding])
        return [scene.accounts[boost.account_id] for boost in boosts], [each.id for each in boosts]

    return await fill_page(span, pairs, lambda pair: pair[0], select)


async def own_marked_posts(scene: Scene, mark: Mark, span: Span) -> Page[PostView]:
    pairs = partial(store.by_account, scene.core.db, scene.viewer.id, mark)
    return await page_of_posts(scene, span, pairs)
