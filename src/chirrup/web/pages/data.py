"""Your data: importing archives and CSV files, and exporting them."""

from functools import partial
from typing import Any

from chirrup.actions import transfers
from chirrup.api.body import read_parameters
from chirrup.api.files import Spool
from chirrup.api.params import convert
from chirrup.api.transfers import send_csv, send_export, take_import
from chirrup.model.errors import Invalid
from chirrup.model.transfers import MAX_TABLE_BYTES, Kind, State
from chirrup.reads.transfers import own_transfer, own_transfers, transfer_entity
from chirrup.web.routing import Access, page
from chirrup.web.sessions import admit
from chirrup.web.visit import Visit

_HERE = "/settings/data"
_TABLES = {
    "following": "Follows",
    "lists": "Lists",
    "mutes": "Mutes",
    "blocks": "Blocks",
    "bookmarks": "Bookmarks",
}


@page("GET", _HERE)
async def your_data(visit: Visit) -> None:
    settings, found = visit.core.settings, await own_transfers(visit.core, visit.viewer.id)
    visit.render(
        "data_transfers.html" if visit.wants_fragment else "data.html",
        transfers=[transfer_entity(settings, each) for each in found],
        is_busy=any(each.state < State.DONE for each in found),
        tables=_TABLES,
        most_csv_bytes=MAX_TABLE_BYTES,
    )


@page("POST", f"{_HERE}/archive", form=your_data, reads_body=False)
async def import_archive(visit: Visit) -> None:
    await _take(visit, Kind.ARCHIVE_IMPORT)


@page("POST", f"{_HERE}/csv", form=your_data, reads_body=False)
async def import_csv(visit: Visit) -> None:
    await _take(visit, Kind.CSV_IMPORT)


@page("POST", f"{_HERE}/export", form=your_data)
async def ask_for_export(visit: Visit) -> None:
    await transfers.ask_for_export(visit.core, visit.viewer.id)
    visit.redirect(_HERE, "Your archive is being made. You can leave this page.")


@page("GET", _HERE + "/csv/{name}")
async def download_csv(visit: Visit, name: str) -> None:
    await send_csv(visit.core, visit.viewer.id, name, visit.response)


@page("GET", _HERE + "/transfers/{id}/file")
async def download_export(visit: Visit, id: int) -> None:
    await send_export(visit.core, visit.viewer.id, id, visit.request, visit.response)


@page("POST", _HERE + "/transfers/{id}/remove")
async def remove_transfer(visit: Visit, id: int) -> None:
    await transfers.remove(visit.core, await own_transfer(visit.core, visit.viewer.id, id))
    visit.redirect(_HERE)


async def _take(visit: Visit, kind: Kind) -> None:
    await take_import(visit.core, visit.viewer.id, kind, partial(_read_body, visit))
    if not visit.wants_fragment:
        visit.redirect(_HERE, "Your file has arrived. You can leave this page.")


async def _read_body(visit: Visit, params_type: Any, spool: Spool) -> Any:
    visit.typed = await read_parameters(visit.request, spool)
    await visit.core.freshness.before_read()
    await admit(visit, Access.MEMBER)  # an upload can outlast its login
    if not visit.typed.get("file"):
        raise Invalid("Choose a file")
    return convert(visit.typed, params_type)
