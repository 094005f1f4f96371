"""The log of what staff did."""

from chirrup.backends.database import Reader
from chirrup.model.moderation.strikes import AuditEntry
from chirrup.model.paging import Span
from chirrup.store.moderation.conditions import Conditions
from chirrup.store.table import Table

AUDIT_LOG = Table("audit_log", AuditEntry)


async def page(
    db: Reader, span: Span, staff_id: int | None = None, target_id: int | None = None
) -> list[AuditEntry]:
    where = Conditions(span)
    where.equal(staff_id=staff_id, target_id=target_id)
    return AUDIT_LOG.read(await where.fetch(db, AUDIT_LOG.select))
