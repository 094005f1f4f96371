"""Custom emoji and their images."""

from chirrup.api.call import Call
from chirrup.api.routing import Access, route
from chirrup.model.emoji import image_type
from chirrup.model.entities.emoji import CustomEmoji
from chirrup.model.errors import NotFound
from chirrup.reads.emoji import IMAGES, PICKER

_IMAGE_HEADERS = {
    "access-control-allow-origin": "*",  # also for a copy that a request with no origin cached
    "cache-control": "public, max-age=31536000, immutable",  # a new image gets a new id
    "content-security-policy": "default-src 'none'",
    "x-content-type-options": "nosniff",
}


@route("GET", "/api/v1/custom_emojis", access=Access.IGNORED, returns=list[CustomEmoji])
async def get_custom_emojis(call: Call) -> bytes:
    return (await call.core.load(PICKER, (0,)))[0]


@route("GET", "/emoji/{id}", access=Access.IGNORED, media_type="image/*")
async def get_emoji_image(call: Call, id: int) -> bytes:
    image = await call.core.load_one(IMAGES, id)
    if image is None:
        raise NotFound
    call.response.content_type = image_type(image)
    call.response.set_headers(_IMAGE_HEADERS)
    return image
