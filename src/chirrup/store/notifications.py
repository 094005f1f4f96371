"""An account's notifications, as it reads, dismisses and sorts them."""

from collections.abc import Sequence
from functools import lru_cache

from chirrup.backends.database import Reader, Transaction
from chirrup.model.notifications import (
    DAY_OF_IDS,
    ID_SCALE,
    Choice,
    Kind,
    Notification,
    Policy,
    State,
)
from chirrup.model.paging import Span
from chirrup.model.posts import Mark
from chirrup.model.relations import Tie
from chirrup.store.table import Table, bounds, in_span

POLICIES = Table("notification_policies", Policy)

_COLUMNS = "id, kind, actor_id, post_id"
# What is done again within a day brings the old notification back. After that it has a new one.
_IN_TIME = f"id < n.id * {ID_SCALE} + {DAY_OF_IDS}"
_MARK = f"SELECT 1 FROM marks WHERE account_id = n.actor_id AND post_id = n.post_id AND {_IN_TIME}"
_TIE = f"""SELECT 1 FROM relations
    WHERE account_id = n.actor_id AND target_id = n.account_id AND {_IN_TIME}"""
# Asked at read time, so that an undone like, boost or follow is gone at once.
_STANDS = f"""CASE n.kind
    WHEN {Kind.LIKE} THEN EXISTS ({_MARK} AND kind = {Mark.LIKE})
    WHEN {Kind.BOOST} THEN EXISTS ({_MARK} AND kind = {Mark.BOOST})
    WHEN {Kind.FOLLOW} THEN EXISTS ({_TIE} AND kind = {Tie.FOLLOW})
    WHEN {Kind.REQUEST} THEN EXISTS ({_TIE} AND kind = {Tie.REQUEST})
    ELSE TRUE END"""
_CHOSEN = "state <= $5 AND ((1 << kind) & $6) <> 0 AND (actor_id = $7 OR $7 = 0)"
_IS_FILTERED = f"state = {State.FILTERED}"


@lru_cache(maxsize=256)
def _values(choice: Choice) -> tuple[int, int, int]:
    state = State.FILTERED if choice.with_filtered else State.SHOWN
    return int(state), sum(1 << kind for kind in choice.kinds), choice.actor_id


async def page(db: Reader, account_id: int, choice: Choice, span: Span) -> list[Notification]:
    return await db.fetch(
        f"""SELECT {_COLUMNS} FROM notifications AS n
        WHERE account_id = $4 AND {_CHOSEN} AND {_STANDS} AND {in_span("id", span)}""",
        *bounds(span),
        account_id,
        *_values(choice),
    )


async def about(
    db: Reader, account_id: int, choice: Choice, post_ids: Sequence[int], span: Span
) -> list[Notification]:
    """Those about these posts, in no order. The span's limit is on the rows looked at."""
    return await db.fetch(
        f"""SELECT {_COLUMNS} FROM (
            SELECT * FROM notifications WHERE account_id = $4 AND {in_span("id", span)}) AS n
        WHERE post_id = ANY($8) AND {_CHOSEN} AND {_STANDS}""",
        *bounds(span),
        account_id,
        *_values(choice),
        post_ids,
    )


async def dismiss(tx: Transaction, account_id: int, ids: Sequence[int]) -> None:
    await tx.execute(
        f"""UPDATE notifications SET state = {State.DISMISSED}
        WHERE account_id = $1 AND id = ANY($2) AND state < {State.DISMISSED}""",
        account_id,
        ids,
    )


async def clear(tx: Transaction, account_id: int) -> None:
    for newest in await tx.column(
        f"""UPDATE notifications SET state = {State.CLEARED}, actor_id = 0, post_id = 0
        WHERE account_id = $1 AND id = (SELECT MAX(id) FROM notifications WHERE account_id = $1)
        RETURNING id""",
        account_id,
    ):
        sql = "DELETE FROM notifications WHERE account_id = $1 AND id < $2"
        await tx.execute(sql, account_id, newest)


async def filtered_senders(db: Reader, account_id: int, span: Span) -> list[tuple[int, int]]:
    """The newest id and the actor, for each sender of filtered notifications."""
    return await db.fetch(
        f"""SELECT newest, actor_id FROM (
            SELECT MAX(id) AS newest, actor_id FROM notifications
            WHERE account_id = $4 AND {_IS_FILTERED} GROUP BY actor_id) AS senders
        WHERE {in_span("newest", span)}""",
        *bounds(span),
        account_id,
    )


async def filtered_from(
    db: Reader, account_id: int, actor_ids: Sequence[int], each: int
) -> list[Notification]:
    """The newest of each actor's, falling."""
    return await db.fetch(
        f"""SELECT {_COLUMNS} FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY actor_id ORDER BY id DESC) AS place
            FROM notifications WHERE account_id = $1 AND {_IS_FILTERED} AND actor_id = ANY($2)
        ) AS n WHERE place <= $3 AND {_STANDS} ORDER BY id DESC""",
        account_id,
        actor_ids,
        each,
    )


async def resolve_filtered(
    tx: Transaction, account_id: int, actor_ids: Sequence[int], state: State
) -> set[int]:
    """Returns the actors that had any."""
    changed = await tx.column(
        f"""UPDATE notifications SET state = {state}
        WHERE account_id = $1 AND {_IS_FILTERED} AND actor_id = ANY($2) RETURNING actor_id""",
        account_id,
        actor_ids,
    )
    return set(changed)


async def accept_senders(tx: Transaction, account_id: int, actor_ids: Sequence[int]) -> None:
    rows = [(account_id, actor_id) for actor_id in actor_ids]
    await tx.copy("accepted_senders", ("account_id", "actor_id"), rows)


async def accepted_senders(
    db: Reader, account_ids: Sequence[int], actor_ids: Sequence[int]
) -> set[tuple[int, int]]:
    rows = await db.fetch(
        """SELECT account_id, actor_id FROM accepted_senders
        WHERE account_id = ANY($1) AND actor_id + 0 = ANY($2)""",
        account_ids,
        actor_ids,
    )
    return set(rows)


async def policies(db: Reader, account_ids: Sequence[int]) -> dict[int, Policy]:
    rows = await db.fetch(f"{POLICIES.select} WHERE account_id = ANY($1)", account_ids)
    return {policy.account_id: policy for policy in POLICIES.read(rows)}


async def set_policy(tx: Transaction, policy: Policy) -> None:
    await tx.execute("DELETE FROM notification_policies WHERE account_id = $1", policy.account_id)
    await POLICIES.insert(tx, policy)
