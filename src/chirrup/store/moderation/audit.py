"""The log of what staff did."""

from chirrup.backends.database import Reader
from chirrup.model.paging import Span
from chirrup.model.strikes import AuditEntry
from chirrup.store.table import Table, bounds, in_span

AUDIT_LOG = Table("audit_log", AuditEntry)


async def page(
    db: Reader, span: Span, staff_id: int | None = None, target_id: int | None = None
) -> list[AuditEntry]:
    chosen = {"staff_id": staff_id, "target_id": target_id}
    values = {column: value for column, value in chosen.items() if value is not None}
    tests = "".join(f"{column} = ${n} AND " for n, column in enumerate(values, 4))
    sql = f"{AUDIT_LOG.select} WHERE {tests}{in_span('id', span)}"
    return AUDIT_LOG.read(await db.fetch(sql, *bounds(span), *values.values()))
