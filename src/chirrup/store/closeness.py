"""Which of the accounts that a reader follows matter most to them."""

from chirrup.backends.database import Reader
from chirrup.model.posts import Mark

_RECENT = 100


async def recently_engaged(db: Reader, account_id: int) -> list[int]:
    """The author of each post that the account lately liked or boosted, or else replied to."""
    return await db.column(
        f"""SELECT posts.account_id FROM (
            SELECT post_id FROM marks WHERE account_id = $1 AND kind = {Mark.LIKE}
            ORDER BY id DESC LIMIT {_RECENT}
        ) AS liked JOIN posts ON posts.id = liked.post_id
        UNION ALL SELECT COALESCE(boosted.account_id, own.reply_to_account_id, 0) FROM (
            SELECT boost_of_id, reply_to_account_id FROM posts WHERE account_id = $1
            ORDER BY id DESC LIMIT {_RECENT}
        ) AS own LEFT JOIN posts AS boosted ON boosted.id = own.boost_of_id""",
        account_id,
    )
