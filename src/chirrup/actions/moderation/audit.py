"""Every staff action leaves one entry, in the transaction that does it."""

from chirrup.backends.database import Transaction
from chirrup.model.moderation.strikes import AuditEntry
from chirrup.store.moderation.audit import AUDIT_LOG


async def audit(
    tx: Transaction,
    staff_id: int,
    action: str,
    detail: str = "",
    *,
    target_id: int = 0,
    post_id: int = 0,
) -> None:
    """`action` is a verb and a noun, such as `create_rule`. `target_id` is an account's."""
    entry = AuditEntry(tx.new_id(), staff_id, action, target_id, post_id, detail)
    await AUDIT_LOG.insert(tx, entry)
