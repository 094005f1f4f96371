"""What decides a reader's feeds, besides the relations that the reader chose."""

from collections.abc import Sequence
from enum import IntEnum

from chirrup.backends.database import Reader
from chirrup.model.relations import Tie
from chirrup.model.tags import TagUse


class Fact(IntEnum):
    BLOCKED_BY = 1
    KEPT_FROM_HOME = 2
    FOLLOWED_TAG = 3
    FILTER = 4


async def facts(db: Reader, account_ids: Sequence[int]) -> list[tuple[int, int, int, str]]:
    """The account, the `Fact`, and the id or the tag that it names. One trip: most have none."""
    return await db.fetch(
        f"""SELECT target_id, {Fact.BLOCKED_BY}, account_id, '' FROM relations
            WHERE target_id = ANY($1) AND kind = {Tie.BLOCK}
        UNION ALL SELECT lists.account_id, {Fact.KEPT_FROM_HOME}, member_id, ''
            FROM lists CROSS JOIN list_members AS members
            WHERE lists.account_id = ANY($1) AND is_exclusive
            AND members.account_id = lists.account_id AND list_id = lists.id
        UNION ALL SELECT account_id, {Fact.FOLLOWED_TAG}, id, tag FROM chosen_tags
            WHERE account_id = ANY($1) AND kind = {TagUse.FOLLOW}
        UNION ALL SELECT account_id, {Fact.FILTER}, id, '' FROM filters
            WHERE account_id = ANY($1)""",
        account_ids,
    )
