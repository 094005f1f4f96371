"""Attachments and link cards, as the API shows them."""

from collections.abc import Iterable
from fractions import Fraction
from urllib.parse import urlsplit

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.entities import media as entities
from chirrup.model.errors import NotFound
from chirrup.model.media import Attachment, Card, Media, Picture, Rendition, still_of
from chirrup.model.settings import Settings
from chirrup.store import media as store


async def own_media(core: Core, account_id: int, id: int) -> Media:
    if media := (await store.owned(core.db, account_id, [id], clock.now())).get(id):
        return media
    raise NotFound


def profile_urls(settings: Settings, key: str) -> tuple[str, str]:
    """Of an avatar or header: as it is, and standing still."""
    return f"{settings.media_base}/{key}", f"{settings.media_base}/{still_of(key)}"


def attachment_entities(
    settings: Settings, attachments: Iterable[Attachment]
) -> tuple[entities.MediaAttachment, ...]:
    return tuple([attachment_entity(settings, each) for each in attachments])


def attachment_entity(settings: Settings, attachment: Attachment) -> entities.MediaAttachment:
    made, focus = attachment.rendition, attachment.focus
    folder = f"{settings.media_base}/{attachment.folder}"
    return entities.MediaAttachment(
        id=str(attachment.id),
        type=made.kind,
        url=f"{folder}/{made.file}" if made.file else None,
        preview_url=f"{folder}/{made.feed.file}" if made.feed else None,
        thumbnail_url=f"{folder}/{made.thumbnail.file}" if made.thumbnail else None,
        meta=entities.MediaMeta(
            original=_original(made),
            small=_size(made.feed) if made.feed else None,
            thumbnail=_size(made.thumbnail) if made.thumbnail else None,
            focus=entities.MediaFocus(*focus) if focus else None,
        ),
        description=attachment.description or None,
        blurhash=made.blurhash,
    )


def card_entity(settings: Settings, card: Card) -> entities.PreviewCard:
    address = urlsplit(card.url)
    entity = entities.PreviewCard(
        url=card.url,
        title=card.title,
        description=card.description,
        authors=[entities.PreviewCardAuthor(card.author)] if card.author else [],
        author_name=card.author,
        provider_name=card.site,
        provider_url=f"{address.scheme}://{address.netloc}/",
    )
    if (image := card.image) and (picture := image.rendition.feed):
        entity.image = attachment_entity(settings, image).preview_url
        entity.width, entity.height = picture.width, picture.height
        entity.image_description, entity.blurhash = image.description, image.rendition.blurhash
    return entity


def _original(made: Rendition) -> entities.MediaSize:
    original = _size(made) if made.width else entities.MediaSize()
    original.duration, original.bitrate = made.seconds or None, made.bit_rate or None
    if made.frame_rate:
        rate = Fraction(made.frame_rate).limit_denominator(100)
        original.frame_rate = f"{rate.numerator}/{rate.denominator}"
    return original


def _size(of: Picture | Rendition) -> entities.MediaSize:
    width, height = of.width, of.height
    return entities.MediaSize(
        width=width, height=height, size=f"{width}x{height}", aspect=width / height
    )
