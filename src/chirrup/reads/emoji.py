"""Custom emoji, and which of them a text uses."""

from collections.abc import Iterable

import msgspec

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model.emoji import shortcodes_in
from chirrup.model.entities.emoji import CustomEmoji
from chirrup.store import emoji as store


def _entity(core: Core, id: int, shortcode: str, category: str | None) -> CustomEmoji:
    url = f"{core.settings.url}/emoji/{id}"
    return CustomEmoji(shortcode, url, url, category=category)


async def _load(core: Core, shortcodes: list[str]) -> dict[str, CustomEmoji]:
    return {row[1]: _entity(core, *row) for row in await store.named(core.db, shortcodes)}


async def _load_picker(core: Core, keys: list[int]) -> dict[int, bytes]:
    rows = sorted(await store.every(core.db), key=lambda row: row[1].lower())
    return {0: msgspec.json.encode([_entity(core, *row) for row in rows])}


async def _load_images(core: Core, ids: list[int]) -> dict[int, bytes]:
    return await store.images(core.db, ids)


EMOJI = Cached("emoji", CustomEmoji, _load, megabytes=2, weigh=lambda emoji: 400)
PICKER = Cached("emoji_picker", bytes, _load_picker, megabytes=8, weigh=len)
IMAGES = Cached("emoji_image", bytes, _load_images, megabytes=8, weigh=len)


async def emoji_in_each(core: Core, texts: Iterable[str]) -> list[tuple[CustomEmoji, ...]]:
    """One look-up for all the texts, and none if they hold no shortcode."""
    used = [shortcodes_in(text) for text in texts]
    if not any(used):
        return [()] * len(used)
    known = await core.load(EMOJI, {name for names in used for name in names})
    return [tuple(known[name] for name in dict.fromkeys(names) if name in known) for names in used]
