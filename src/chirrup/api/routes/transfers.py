"""Bringing one's data in and taking it out, which Mastodon's API cannot do."""

from functools import partial

from chirrup.actions import transfers
from chirrup.api.call import Call, body_params
from chirrup.api.routing import route
from chirrup.api.transfers import ArchiveUpload, CsvUpload, send_csv, send_export, take_import
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.transfers import Transfer
from chirrup.model.transfers import Kind
from chirrup.reads.transfers import own_transfer, own_transfers, transfer_entity


@route("POST", "/api/v1/chirrup/imports/archive", "write", reads=ArchiveUpload)
async def import_archive(call: Call) -> Transfer:
    """Queues an X or Mastodon archive. `visibility` is the widest that any of its posts gets."""
    return await _take(call, Kind.ARCHIVE_IMPORT)


@route("POST", "/api/v1/chirrup/imports/csv", "write", reads=CsvUpload)
async def import_csv(call: Call) -> Transfer:
    """Queues one of Mastodon's CSV files. It adds to what the account has."""
    return await _take(call, Kind.CSV_IMPORT)


@route("POST", "/api/v1/chirrup/exports", "read")
async def export_archive(call: Call) -> Transfer:
    """Queues an archive of the account, which takes the place of the last one."""
    transfer = await transfers.ask_for_export(call.core, call.viewer.id)
    return transfer_entity(call.core.settings, transfer)


@route("GET", "/api/v1/chirrup/exports/{name}", "read", media_type="text/csv")
async def export_csv(call: Call, name: str) -> None:
    """The name is `following`, `blocks`, `mutes`, `lists` or `bookmarks`."""
    await send_csv(call.core, call.viewer.id, name, call.response)


@route("GET", "/api/v1/chirrup/transfers", "read")
async def list_transfers(call: Call) -> list[Transfer]:
    """The imports and exports of the last week, newest first."""
    found = await own_transfers(call.core, call.viewer.id)
    return [transfer_entity(call.core.settings, each) for each in found]


@route("GET", "/api/v1/chirrup/transfers/{id}", "read")
async def get_transfer(call: Call, id: int) -> Transfer:
    return transfer_entity(call.core.settings, await own_transfer(call.core, call.viewer.id, id))


@route("DELETE", "/api/v1/chirrup/transfers/{id}", "write")
async def remove_transfer(call: Call, id: int) -> Empty:
    """Stops it, and removes its file. What it has imported stays."""
    await transfers.remove(call.core, await own_transfer(call.core, call.viewer.id, id))
    return {}


@route("GET", "/api/v1/chirrup/transfers/{id}/file", "read", media_type="application/zip")
async def download_export(call: Call, id: int) -> None:
    """A finished export, whole or by `Range`."""
    await send_export(call.core, call.viewer.id, id, call.request, call.response)


async def _take(call: Call, kind: Kind) -> Transfer:
    transfer = await take_import(call.core, call.viewer.id, kind, partial(body_params, call))
    return transfer_entity(call.core.settings, transfer)
