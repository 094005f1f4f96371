"""Keeping a tag, a post or a link out of the trends."""

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid
from chirrup.model.ids import parse_id
from chirrup.model.moderation.cases import SERVER
from chirrup.model.shared_links import link_id
from chirrup.model.tags import tag_name
from chirrup.model.text import tag_key
from chirrup.model.trends import Subject, TrendKind
from chirrup.reads.trends import BOARDS
from chirrup.store import trends as store


async def set_hidden(
    core: Core, kind: TrendKind, subject: Subject, *, is_hidden: bool, staff_id: int = SERVER
) -> None:
    """It need not be trending yet."""

    async def work(tx: Transaction) -> None:
        await store.set_hidden(tx, kind, subject, is_hidden)
        tx.expire(BOARDS, int(kind))
        action = "hide_trend" if is_hidden else "restore_trend"
        await audit(tx, staff_id, action, f"{kind.name.lower()} {subject}")

    await core.write(0, work)


def subject_named(what: str, own_url: str) -> tuple[TrendKind, Subject]:
    if id := parse_id(what.rpartition("/")[2] if what.startswith(f"{own_url}/@") else what):
        return TrendKind.POST, id
    if id := link_id(what):
        return TrendKind.LINK, id
    if name := tag_name(what):
        return TrendKind.TAG, tag_key(name)
    raise Invalid(f"{what!r} is not a hashtag, a link or a post's id")
