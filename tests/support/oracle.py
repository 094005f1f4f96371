"""What each timeline must hold, as one plain query that both engines run.

It shares nothing with the product but the clock. Each function takes a database and a reader's id
(0 for a visitor), and returns every id in the timeline, newest first, as the API spells them.
"""

from chirrup.model import clock

PUBLIC, UNLISTED, PRIVATE, DIRECT = range(4)
FOLLOW, BLOCK, MUTE = 1, 3, 4
FOLLOWED_TAG = 1
ONE_DAY_OF_IDS = 86_400_000 << 16


def _mentions(post, account):
    return f"COALESCE({post}.mentions, '') LIKE '%[' || CAST({account} AS TEXT) || ',%'"


# In `visible`, `shown_id` and the columns after it describe the post boosted, or else the post.
_READER = f"""
    WITH me AS (SELECT CAST($1 AS BIGINT) AS id),
    followed AS (
        SELECT target_id AS id, hide_boosts, languages FROM relations
        WHERE account_id = $1 AND kind = {FOLLOW}
    ),
    blockers AS (SELECT account_id AS id FROM relations WHERE target_id = $1 AND kind = {BLOCK}),
    avoided AS (
        SELECT id FROM blockers
        UNION SELECT target_id FROM relations WHERE account_id = $1 AND kind IN ({BLOCK}, {MUTE})
        AND (expires_at IS NULL OR expires_at > $2)
    ),
    allowed AS (
        SELECT p.* FROM posts p JOIN accounts a ON a.id = p.account_id CROSS JOIN me
        WHERE a.standing = 0 AND p.account_id NOT IN (SELECT id FROM blockers) AND (
            p.visibility IN ({PUBLIC}, {UNLISTED})
            OR p.account_id = me.id
            OR {_mentions("p", "me.id")}
            OR p.visibility = {PRIVATE} AND p.account_id IN (SELECT id FROM followed)
        )
    ),
    visible AS (
        SELECT p.id, p.account_id, p.visibility, p.language, p.boost_of_id,
            p.reply_to_account_id, shown.id AS shown_id, shown.account_id AS shown_by,
            shown.reply_to_account_id AS shown_answers, shown.mentions
        FROM allowed p JOIN allowed shown ON shown.id = COALESCE(p.boost_of_id, p.id)
    ),
    welcome AS (
        SELECT * FROM visible p WHERE NOT EXISTS (
            SELECT 1 FROM avoided WHERE avoided.id = p.account_id OR p.shown_by <> $1 AND (
                avoided.id IN (p.shown_by, p.shown_answers) OR {_mentions("p", "avoided.id")}
            )
        )
    )
"""

_WANTED_FROM_FOLLOWED = """
    EXISTS (
        SELECT 1 FROM followed f WHERE f.id = p.account_id
        AND NOT (f.hide_boosts AND p.boost_of_id IS NOT NULL)
        AND (f.languages IS NULL OR p.language IS NULL
            OR ',' || f.languages || ',' LIKE '%,' || p.language || ',%')
    )
"""
_IS_NO_REPLY_TO_ANOTHER = "COALESCE(p.reply_to_account_id, p.account_id) = p.account_id"


async def _ids(db, sql, reader, *values):
    ids = await db.column(f"{_READER} {sql} ORDER BY p.id DESC", int(reader), clock.now(), *values)
    return [str(id) for id in ids]


def _without_repeats(condition):
    """A boost is left out if the feed has the same post less than a day earlier."""
    return f""", feed AS (SELECT * FROM welcome p WHERE {condition})
        SELECT p.id FROM feed p WHERE NOT EXISTS (
            SELECT 1 FROM feed earlier WHERE earlier.shown_id = p.boost_of_id
            AND earlier.id < p.id AND p.id - earlier.id < {ONE_DAY_OF_IDS}
        )"""


async def home(db, reader):
    condition = f"""
        p.account_id = $1
        OR p.account_id NOT IN (
            SELECT member_id FROM list_members JOIN lists ON lists.id = list_id
            WHERE lists.account_id = $1 AND is_exclusive
        ) AND (
            {_WANTED_FROM_FOLLOWED} AND (
                {_IS_NO_REPLY_TO_ANOTHER}
                OR p.reply_to_account_id = $1
                OR p.reply_to_account_id IN (SELECT id FROM followed)
            )
            OR p.visibility = {PUBLIC} AND p.id IN (
                SELECT post_id FROM post_tags JOIN chosen_tags chosen USING (tag)
                WHERE chosen.account_id = $1 AND chosen.kind = {FOLLOWED_TAG}
            )
        )"""
    return await _ids(db, _without_repeats(condition), reader)


async def of_list(db, reader, list_id):
    members = "SELECT member_id FROM list_members WHERE account_id = $1 AND list_id = $3"
    policy = "SELECT replies_policy FROM lists WHERE id = $3"
    condition = f"""
        p.account_id IN ({members}) AND p.visibility <> {DIRECT}
        AND (p.account_id = $1 OR {_WANTED_FROM_FOLLOWED})
        AND (
            {_IS_NO_REPLY_TO_ANOTHER}
            OR p.reply_to_account_id = $1
            OR ({policy}) = 'list' AND p.reply_to_account_id IN ({members})
            OR ({policy}) = 'followed' AND p.reply_to_account_id IN (SELECT id FROM followed)
        )"""
    return await _ids(db, _without_repeats(condition), reader, int(list_id))


async def account(db, reader, author):
    sql = """SELECT p.id FROM visible p WHERE p.account_id = $3
        AND (p.shown_by = $3 OR p.shown_by NOT IN (SELECT id FROM avoided))"""
    return await _ids(db, sql, reader, int(author))


async def public(db, reader):
    sql = f"""SELECT p.id FROM welcome p
        WHERE p.visibility = {PUBLIC} AND p.boost_of_id IS NULL AND {_IS_NO_REPLY_TO_ANOTHER}"""
    return await _ids(db, sql, reader)


async def tag(db, reader, *any_of):
    sql = f"""SELECT p.id FROM welcome p WHERE p.visibility = {PUBLIC}
        AND p.id IN (SELECT post_id FROM post_tags WHERE tag = ANY($3))"""
    return await _ids(db, sql, reader, list(any_of))
