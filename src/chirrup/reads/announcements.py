"""The announcements that have not ended, as one account sees them."""

from msgspec import Struct

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model import clock, markup
from chirrup.model.announcements import Announcement
from chirrup.model.entities import announcements as entities
from chirrup.model.entities.emoji import CustomEmoji
from chirrup.model.entities.statuses import StatusMention, StatusTag
from chirrup.model.ids import time_of
from chirrup.model.text import find_entities, tags_in
from chirrup.reads.emoji import EMOJI, emoji_in_each
from chirrup.store import announcements as store


class Board(Struct):
    announcements: list[Announcement]
    reaction_counts: list[tuple[int, str, int]]


async def _load(core: Core, keys: list[int]) -> dict[int, Board]:
    current = await store.current(core.db, clock.now())
    counts = await store.reaction_counts(core.db, [each.id for each in current])
    return {0: Board(current, counts)}


BOARD = Cached(
    "announcements", Board, _load, megabytes=2, weigh=lambda board: 2000 * len(board.announcements)
)


async def announcements_for(core: Core, account_id: int) -> list[entities.Announcement]:
    board = (await core.load(BOARD, (0,)))[0]
    current = [each for each in board.announcements if each.is_current(clock.now())]
    if not current:
        return []
    dismissed = await store.dismissed_by(core.db, account_id)
    own = await store.reactions_by(core.db, account_id)
    custom = await core.load(EMOJI, {name for _, name, _ in board.reaction_counts})
    reactions: dict[int, list[entities.Reaction]] = {}
    for id, name, count in board.reaction_counts:
        urls = (custom[name].url, custom[name].static_url) if name in custom else ()
        reactions.setdefault(id, []).append(
            entities.Reaction(name, count, (id, name) in own, *urls)
        )
    emojis = await emoji_in_each(core, [each.text for each in current])
    return [
        _entity(each, core.settings.url, each.id in dismissed, used, reactions.get(each.id, []))
        for each, used in zip(current, emojis, strict=True)
    ]


def _entity(
    announcement: Announcement,
    base_url: str,
    is_read: bool,
    emojis: tuple[CustomEmoji, ...],
    reactions: list[entities.Reaction],
) -> entities.Announcement:
    found = find_entities(announcement.text)
    published_at = clock.iso(time_of(announcement.id))
    ends_at = announcement.ends_at
    return entities.Announcement(
        id=str(announcement.id),
        content=markup.to_html(announcement.text, found, announcement.mentions, base_url),
        starts_at=published_at if ends_at else None,  # apps expect both ends or neither
        ends_at=clock.iso(ends_at) if ends_at else None,
        published_at=published_at,
        updated_at=published_at,
        read=is_read,
        mentions=[
            StatusMention(str(id), name, name, markup.profile_url(base_url, name))
            for id, name in announcement.mentions
        ],
        tags=[StatusTag(name, markup.tag_url(base_url, name)) for name in tags_in(found).values()],
        emojis=emojis,
        reactions=reactions,
    )
