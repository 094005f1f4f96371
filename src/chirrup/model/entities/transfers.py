"""Imports and exports."""

from typing import Literal

from msgspec import Struct

from chirrup.model.transfers import Progress, Summary, TableName

KindName = Literal["archive_import", "csv_import", "archive_export"]
StateName = Literal["receiving", "queued", "running", "done", "failed"]


class Transfer(Struct):
    id: str
    kind: KindName
    type: TableName | None  # of a CSV import
    state: StateName
    created_at: str
    expires_at: str
    size: int
    progress: Progress | None
    summary: Summary | None
    error: str | None
    url: str | None  # of a finished export
