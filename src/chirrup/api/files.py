"""Files among a request's parameters. They go to disk as they arrive, never whole into memory."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated, get_args

import msgspec
from falcon.asgi.multipart import BodyPart
from msgspec import Meta

from chirrup.media.formats import HEAD_BYTES, format_of
from chirrup.media.scratch import scratch_folder
from chirrup.model.errors import Invalid, TooLarge
from chirrup.model.media import MAX_IMAGE_BYTES, MAX_VIDEO_BYTES, Upload
from chirrup.model.settings import Settings

File = Annotated[Upload, Meta(extra_json_schema={"type": "string", "format": "binary"})]

_CHUNK = 2**18
_MAIN_FIELD = "file"  # any other takes a picture


def file_fields(params_type: type[msgspec.Struct]) -> frozenset[str]:
    return frozenset(
        field.name
        for field in msgspec.structs.fields(params_type)
        if File in (field.type, *get_args(field.type))
    )


class Spool:
    """Holds one request's files until it is closed."""

    most_bytes = MAX_VIDEO_BYTES

    def __init__(self, settings: Settings, fields: frozenset[str]) -> None:
        self.fields = fields
        self._settings = settings
        self._folder = ""
        self._cleanup = AsyncExitStack()

    async def receive(self, name: str, label: str, part: BodyPart) -> Upload | None:
        """What its first bytes give away is refused before the rest is read."""
        chunk = await part.stream.read(_CHUNK)
        if not chunk and not part.filename:
            return None  # a form's file field, left blank
        kind, limit = self.kind_and_limit(name, label, chunk)
        if not self._folder:
            self._folder = await self._cleanup.enter_async_context(scratch_folder(self._settings))
        path = Path(self._folder, name)
        try:
            file = await asyncio.to_thread(path.open, "xb")
        except FileExistsError:
            raise Invalid(f"Send one {name} in each request") from None
        with file:
            while chunk:
                if file.tell() + len(chunk) > limit:
                    raise TooLarge(f"The {kind} file is over the limit of {limit >> 20} MiB")
                await asyncio.to_thread(file.write, chunk)
                chunk = await part.stream.read(_CHUNK)
        return Upload(path)

    def kind_and_limit(self, name: str, label: str, head: bytes) -> tuple[str, int]:
        format = format_of(head[:HEAD_BYTES], label)
        return format.name, format.max_bytes if name == _MAIN_FIELD else MAX_IMAGE_BYTES

    async def aclose(self) -> None:
        await self._cleanup.aclose()
