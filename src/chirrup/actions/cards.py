"""Link cards: a post asks for one as it is written, and gets it a moment later."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from pathlib import Path

from chirrup.actions.uploads import take
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.media.scratch import scratch_folder
from chirrup.model import clock
from chirrup.model.errors import Refusal
from chirrup.model.ids import time_of
from chirrup.model.media import Caption, Card, Upload
from chirrup.model.oauth import digest
from chirrup.model.posts import Post, Visibility
from chirrup.model.settings import Settings
from chirrup.model.text import Kind, find_entities
from chirrup.reads.posts import POSTS
from chirrup.store import cards as store
from chirrup.store import media, posts

_FRESH_SPAN = 14 * clock.DAY  # after this, a new post with the same link fetches it again
_FAILURE_SPAN = clock.HOUR

log = logging.getLogger(__name__)


def previewed_link(settings: Settings, post: Post) -> str | None:
    """A direct message's link is never visited: it may be a secret, or work only once."""
    if "://" not in post.text or post.media_ids or post.chosen_visibility == Visibility.DIRECT:
        return None
    links = (entity.value for entity in find_entities(post.text) if entity.kind is Kind.LINK)
    return next((link for link in links if not f"{link}/".startswith(f"{settings.url}/")), None)


async def ask_for_card(tx: Transaction, settings: Settings, post: Post) -> None:
    if settings.link_cards and (url := previewed_link(settings, post)):
        await store.link(tx, post.id, post.account_id, url)


async def drop_card(tx: Transaction, post_id: int) -> None:
    if card_id := await store.unlink(tx, post_id):
        await tx.lock(card_id)
        await _remove_if_unused(tx, card_id)


async def give_card(core: Core, url: str, post_ids: Sequence[int]) -> None:
    known = await store.latest(core.db, digest(url))
    if known and clock.now() - time_of(known.id) > (_FRESH_SPAN if known.card else _FAILURE_SPAN):
        known = None
    card = known.card if known else await _fetched(core, url)

    async def work(tx: Transaction) -> None:
        card_id = known.id if known else tx.new_id()
        await tx.lock(*post_ids, card_id)
        if not known:
            await store.CARDS.insert(tx, store.Fetch(card_id, digest(url), card))
            if card and card.image:
                await media.hold(tx, [card.image.id], card_id)
        elif await store.latest(tx, known.digest) != known:
            return  # its last post has just gone, and taken it along
        for id in post_ids:
            if await store.settle(tx, id, url, card_id) and card:
                await posts.POSTS.update(tx, Post(id, 0, card=card), ["card"])
                tx.expire(POSTS, id)
        await _remove_if_unused(tx, card_id)

    await core.write(0, work)


async def _remove_if_unused(tx: Transaction, card_id: int) -> None:
    if await store.delete_if_unused(tx, card_id):
        await media.release(tx, card_id)


async def _fetched(core: Core, url: str) -> Card | None:
    try:
        return await _read_card(core, url)
    except Exception:  # or one strange page would be tried for ever, and stop every other fetch
        log.exception("Reading a page for its card failed")
        return None


async def _read_card(core: Core, url: str) -> Card | None:
    from chirrup.media import fetching, pages  # the HTTP client is slow to import

    try:
        page = await fetching.FETCHER.page(url)
    except fetching.Unfetchable:
        return None
    summary = await asyncio.to_thread(pages.summarize, page.content, page.charset)
    if not summary.title:
        return None
    image = None
    if summary.image_url:
        async with scratch_folder(core.settings) as scratch:
            file, caption = Upload(Path(scratch, "image")), Caption(summary.image_description)
            with contextlib.suppress(fetching.Unfetchable, Refusal):
                await fetching.FETCHER.image(page, summary.image_url, file.path)
                image = (await take(core, 0, file, "preview", caption)).attachment()
    site = summary.site or page.url.raw_host or ""  # not every name can be decoded
    # The link as it was posted: a page may claim to be any other.
    return Card(url, summary.title, summary.description, site, summary.author, image)
