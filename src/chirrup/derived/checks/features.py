"""Checks the feature store. It is all caches, so `rebuild` mends it by emptying them."""

from collections.abc import AsyncIterator
from functools import partial

from chirrup.core import Core
from chirrup.derived.checks.audit import Audit, Difference, check
from chirrup.derived.checks.caches import lasting, stale_values
from chirrup.ranking.feature_store import AUTHOR_ROWS, READERS, SUBJECT_ROWS, pool_of
from chirrup.ranking.taste import MOST_INTERACTIONS
from chirrup.reads.posts import POSTS
from chirrup.store.moderation import cases


@check("ranking features", of_caches=True)
async def features_match_a_fresh_load(audit: Audit) -> AsyncIterator[Difference]:
    core, account_ids = audit.core, audit.account_ids
    subjects = set((await pool_of(core, account_ids))["subject"].tolist())
    for keys, probe in (
        (account_ids, partial(stale_values, core, AUTHOR_ROWS)),
        (subjects, partial(stale_values, core, SUBJECT_ROWS)),
        (account_ids, partial(_stale_readers, core)),
    ):
        async for difference in lasting(core, keys, probe):
            yield difference


async def _stale_readers(core: Core, account_ids: list[int]) -> dict[int, str]:
    """What a reader did to a post may stay cached as it was, though the post is edited or gone.

    So it may when moderators withhold the post or bring it back: its readers can be any number.
    """
    stale = {}
    fresh_readers = await READERS.load(core, account_ids)
    for id, held in (await core.load(READERS, account_ids)).items():
        fresh = fresh_readers[id]
        if (held.mutuals, held.nudges, held.weights) != (
            fresh.mutuals,
            fresh.nudges,
            fresh.weights,
        ):
            stale[id] = f"reader {id} is cached with other mutual follows or choices"
        done = [{each[:2] for each in reader.interactions} for reader in (held, fresh)]
        # A deletion lets an older one in, where the number is limited.
        floor = held.interactions[-1].id if len(held.interactions) > MOST_INTERACTIONS // 2 else 0
        differing = [post_id for done_id, post_id in done[0] ^ done[1] if done_id >= floor]
        for post_id in sorted(await POSTS.load(core, differing)) if differing else ():
            if not await cases.of_post(core.db, post_id):
                stale[id] = f"what reader {id} did to post {post_id} is cached wrongly"
                break
    return stale
