"""Adding, changing and removing blocks on signing up."""

from msgspec.structs import replace

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.moderation.sign_up_blocks import MAX_COMMENT, BlockKind, SignUpBlock
from chirrup.model.moderation.strikes import checked_words
from chirrup.store.moderation import sign_up_blocks as store


async def save_block(core: Core, staff_id: int, block: SignUpBlock) -> SignUpBlock:
    """One with no id is new."""
    comment = checked_words("Comment", block.comment, MAX_COMMENT)

    async def work(tx: Transaction) -> SignUpBlock:
        saved = replace(block, id=block.id or tx.new_id(), comment=comment)
        await store.delete(tx, saved.id)
        if not await store.BLOCKS.insert(tx, saved):
            raise Invalid(f"{block.value} is blocked already")
        await _audit(tx, staff_id, "update" if block.id else "create", block)
        return saved

    return await core.write(staff_id, work)


async def remove_block(core: Core, staff_id: int, kind: BlockKind, id: int) -> None:
    async def work(tx: Transaction) -> None:
        if not (block := await store.by_id(tx, kind, id)):
            raise NotFound
        await store.delete(tx, id)
        await _audit(tx, staff_id, "delete", block)

    await core.write(staff_id, work)


async def _audit(tx: Transaction, staff_id: int, verb: str, block: SignUpBlock) -> None:
    await audit(tx, staff_id, f"{verb}_{block.kind.name.lower()}_block", block.value)
