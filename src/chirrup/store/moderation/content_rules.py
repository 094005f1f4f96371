"""Admins' rules for content, and the recent posts that one is tried on."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.moderation.content_rules import ContentRule, RuleKind
from chirrup.model.paging import Span
from chirrup.model.posts import Post, Visibility
from chirrup.store.posts import POSTS
from chirrup.store.table import Table, bounds, in_span

RULES = Table("content_rules", ContentRule)


async def edition(db: Reader) -> int:
    return next(iter(await db.column("SELECT edition FROM content_rules_edition WHERE id = 0")), 0)


async def renew_edition(tx: Transaction) -> None:
    """Also keeps other writers of rules waiting until the commit."""
    await tx.execute(
        """INSERT INTO content_rules_edition (id, edition) VALUES (0, $1)
        ON CONFLICT (id) DO UPDATE SET edition = $1""",
        tx.new_id(),
    )


async def page(db: Reader, span: Span, kind: str = "", containing: str = "") -> list[ContentRule]:
    sql = f"""{RULES.select} WHERE ($4 = '' OR kind = $4)
        AND ($5 = '' OR REPLACE(LOWER(key), $5, '') <> LOWER(key)) AND {in_span("id", span)}"""
    return RULES.read(await db.fetch(sql, *bounds(span), kind, containing))


async def by_id(db: Reader, id: int) -> ContentRule | None:
    return RULES.read_one(await db.fetch(f"{RULES.select} WHERE id = $1", id))


async def taken_keys(db: Reader, kind: RuleKind, keys: Sequence[str]) -> set[str]:
    sql = "SELECT key FROM content_rules WHERE kind = $1 AND key = ANY($2)"
    return set(await db.column(sql, kind.value, keys))


async def count_by_kind(db: Reader) -> dict[RuleKind, int]:
    rows = await db.fetch("SELECT kind, COUNT(*) FROM content_rules GROUP BY kind")
    return dict.fromkeys(RuleKind, 0) | {RuleKind(kind): count for kind, count in rows}


async def insert(tx: Transaction, rules: Sequence[ContentRule]) -> None:
    await tx.copy(RULES.name, RULES.fields, map(RULES.row, rules))


async def delete(tx: Transaction, ids: Sequence[int]) -> list[ContentRule]:
    sql = f"DELETE FROM content_rules WHERE id = ANY($1) RETURNING {RULES.columns}"
    return RULES.read(await tx.fetch(sql, ids))


async def open_posts(db: Reader, span: Span) -> list[Post]:
    sql = f"{POSTS.select} WHERE visibility < {Visibility.PRIVATE} AND boost_of_id IS NULL AND "
    return POSTS.read(await db.fetch(sql + in_span("id", span), *bounds(span)))
