"""Uploading pictures, video and audio."""

from chirrup.actions import uploads
from chirrup.actions.conversion import converted
from chirrup.api.call import Call
from chirrup.api.drafts import CaptionParams
from chirrup.api.files import File
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.media import MediaAttachment
from chirrup.model.errors import Invalid
from chirrup.model.media import Media, Stage
from chirrup.reads.media import attachment_entity, own_media


class MediaChanges(CaptionParams, frozen=True):
    thumbnail: File | None = None


class NewMedia(MediaChanges, frozen=True, kw_only=True):
    file: File


@route("POST", "/api/v2/media", "write:media")
async def upload_media(call: Call, params: NewMedia) -> MediaAttachment:
    """Video and audio are answered with 202 and no `url`, and converted in the background."""
    return _answer(call, await _upload(call, params), unfinished=202)


@route("POST", "/api/v1/media", "write:media")
async def upload_media_and_wait(call: Call, params: NewMedia) -> MediaAttachment:
    """Answers only when the file is ready."""
    return _answer(call, await converted(call.core, await _upload(call, params)))


@route("GET", "/api/v1/media/{id}", "write:media")
async def get_media(call: Call, id: int) -> MediaAttachment:
    """206 until it is ready, and 422 with the cause if it could not be converted."""
    return _answer(call, await own_media(call.core, call.viewer.id, id), unfinished=206)


@route("PUT", "/api/v1/media/{id}", "write:media")
async def update_media(call: Call, params: MediaChanges, id: int) -> MediaAttachment:
    """Until it is posted. After that, edit the post with `media_attributes`."""
    media = await own_media(call.core, call.viewer.id, id)
    await uploads.amend(call.core, media, params.caption(), params.thumbnail)
    return _answer(call, await own_media(call.core, call.viewer.id, id))


@route("DELETE", "/api/v1/media/{id}", "write:media")
async def delete_media(call: Call, id: int) -> Empty:
    await uploads.discard(call.core, await own_media(call.core, call.viewer.id, id))
    return {}


async def _upload(call: Call, params: NewMedia) -> Media:
    caption = params.caption()
    return await uploads.upload(call.core, call.viewer.id, params.file, caption, params.thumbnail)


def _answer(call: Call, media: Media, unfinished: int = 200) -> MediaAttachment:
    if media.problem:
        raise Invalid(media.problem)
    if media.stage != Stage.READY:
        call.response.status = unfinished
    return attachment_entity(call.core.settings, media.attachment())
