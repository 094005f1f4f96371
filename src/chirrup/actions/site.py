"""Changing the server's rules and documents."""

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.lengths import check_length
from chirrup.model.moderation.cases import SERVER
from chirrup.model.site import MAX_DOCUMENT, MAX_RULE, MAX_RULES, Document, DocumentKind, Rule
from chirrup.model.text import count_characters
from chirrup.reads.site import DOCUMENTS, RULES
from chirrup.store import site as store


def checked_text(label: str, text: str, limit: int) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text or "\0" in text:
        raise Invalid(f"{label} must be plain text, and not empty")
    check_length(label, text, count_characters(text), limit)
    return text


async def add_rule(core: Core, text: str, hint: str = "", staff_id: int = SERVER) -> int:
    text = checked_text("Rule", text, MAX_RULE)
    hint = hint and checked_text("Hint", hint, MAX_RULE)

    async def work(tx: Transaction) -> int:
        if len(await store.rules(tx)) >= MAX_RULES:
            raise Invalid(f"A server can have at most {MAX_RULES} rules")
        id = tx.new_id()
        await store.RULES.insert(tx, Rule(id, text, hint))
        tx.expire(RULES, 0)
        await audit(tx, staff_id, "create_rule", text)
        return id

    return await core.write(0, work)


async def remove_rule(core: Core, id: int, staff_id: int = SERVER) -> None:
    async def work(tx: Transaction) -> None:
        if (text := await store.delete_rule(tx, id)) is None:
            raise NotFound(f"There is no rule {id}")
        await audit(tx, staff_id, "delete_rule", text)
        tx.expire(RULES, 0)

    await core.write(0, work)


async def publish_document(core: Core, kind: DocumentKind, text: str) -> None:
    text = checked_text("The document", text, MAX_DOCUMENT)

    async def work(tx: Transaction) -> None:
        await store.DOCUMENTS.insert(tx, Document(tx.new_id(), kind, text))
        tx.expire(DOCUMENTS, kind.value)

    await core.write(0, work)
