"""Takes the files that members import and sends those that they export, for the API and the web."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

from falcon.asgi import Request, Response

from chirrup.actions import transfers
from chirrup.api.downloads import send_file
from chirrup.api.files import File, Spool
from chirrup.api.params import Params
from chirrup.archives.containers import packing_of
from chirrup.archives.csv_files import LAYOUTS
from chirrup.backends.files import files_of
from chirrup.core import Core
from chirrup.media.scratch import spare_bytes
from chirrup.model import clock
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.posts import VisibilityName
from chirrup.model.settings import Settings
from chirrup.model.transfers import MAX_TABLE_BYTES, Choices, Kind, TableName, Transfer
from chirrup.reads.exports import export_csv
from chirrup.reads.transfers import own_transfer

# Reads the request's body as these parameters, with its file going to this spool.
ReadBody = Callable[[Any, Spool], Awaitable[Any]]


class ArchiveUpload(Params, frozen=True, kw_only=True):
    file: File
    visibility: VisibilityName = "public"
    hide_followers_only: bool = False
    used_circle: bool | None = None
    protected: bool | None = None


class CsvUpload(Params, frozen=True, kw_only=True):
    file: File
    type: TableName


class _ImportSpool(Spool):
    def __init__(self, settings: Settings, kind: Kind) -> None:
        super().__init__(settings, frozenset(["file"]))
        self._is_csv = kind == Kind.CSV_IMPORT
        self.most_bytes = MAX_TABLE_BYTES if self._is_csv else settings.max_archive_megabytes << 20
        self.most_bytes = min(self.most_bytes, spare_bytes(settings) // 2)  # it is copied once

    def kind_and_limit(self, name: str, label: str, head: bytes) -> tuple[str, int]:
        return "CSV" if self._is_csv else packing_of(head), self.most_bytes


async def take_import(core: Core, account_id: int, kind: Kind, read_body: ReadBody) -> Transfer:
    """The quota is asked before the body is read, which may be gigabytes."""
    async with (
        transfers.receiving(core, account_id, kind) as transfer,
        aclosing(_ImportSpool(core.settings, kind)) as spool,
    ):
        if kind == Kind.CSV_IMPORT:
            params = await read_body(CsvUpload, spool)
            transfer.table_name = params.type
        else:
            params = await read_body(ArchiveUpload, spool)
            transfer.choices = Choices(
                params.visibility, params.hide_followers_only, params.used_circle, params.protected
            )
        await transfers.enqueue(core, transfer, params.file.path)
    return transfer


async def send_export(
    core: Core, account_id: int, id: int, request: Request, response: Response
) -> None:
    transfer = await own_transfer(core, account_id, id)
    if not transfer.has_file:
        raise NotFound
    send_file(request, response, files_of(core.settings), transfer.key, transfer.size)
    response.etag = str(id)  # a browser resumes a download only if it has one
    _as_download(response, f"archive-{clock.iso_date(time_of(id))}.zip", "application/zip")


async def send_csv(core: Core, account_id: int, name: str, response: Response) -> None:
    if name not in LAYOUTS:
        raise NotFound
    response.data = await export_csv(core, account_id, name)
    _as_download(response, LAYOUTS[name].file_name, "text/csv; charset=utf-8")


def _as_download(response: Response, name: str, content_type: str) -> None:
    response.content_type = content_type
    response.downloadable_as = name
    response.set_header("cache-control", "private, no-store")
    response.set_header("x-content-type-options", "nosniff")
