"""Adding and removing custom emoji. Any cached post or account may show one, so all are reset."""

from collections.abc import Mapping

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.emoji import MAX_CATEGORY, MAX_IMAGE_BYTES, check_shortcode, image_type
from chirrup.model.errors import Invalid
from chirrup.model.events.base import Reset
from chirrup.model.lengths import check_length
from chirrup.store import announcements
from chirrup.store import emoji as store


async def add_emoji(core: Core, images: Mapping[str, bytes], category: str | None = None) -> None:
    """By shortcode. Either all are added or none."""
    if category:
        check_length("Category", category, len(category), MAX_CATEGORY)
    for shortcode, image in images.items():
        try:
            check_shortcode(shortcode)
            image_type(image)
            if len(image) > MAX_IMAGE_BYTES:
                raise Invalid(f"An emoji can be at most {MAX_IMAGE_BYTES // 1024} KB")
        except Invalid as error:
            raise Invalid(f"{shortcode}: {error}") from error

    async def work(tx: Transaction) -> None:
        for shortcode, image in images.items():
            if not await store.add(tx, shortcode, category or None, image):
                raise Invalid(f"There is already an emoji named {shortcode}")
        tx.emit(Reset())

    await core.write(0, work)


async def remove_emoji(core: Core, shortcode: str) -> None:
    async def work(tx: Transaction) -> None:
        if not await store.delete(tx, shortcode):
            raise Invalid(f"There is no emoji named {shortcode}")
        await announcements.delete_reactions_named(tx, shortcode)
        tx.emit(Reset())

    await core.write(0, work)
