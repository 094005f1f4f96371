"""Works through the posts and profiles that wait for the classifiers, and acts on the scores."""

import logging
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from chirrup.actions.moderation.automatic import flag_post, flag_profile, remove_post
from chirrup.backends.children import Crashed
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.media.scratch import scratch_folder
from chirrup.model.accounts import Account
from chirrup.model.errors import Invalid
from chirrup.model.moderation.cases import SERVER, Finding, fingerprint
from chirrup.model.moderation.classifiers import Artifact, Name, Setup, Waiting
from chirrup.model.posts import Post, Visibility
from chirrup.moderation.classifiers.scoring import scores_of
from chirrup.moderation.subjects import Subject, load_subjects
from chirrup.store.moderation import classifiers as store

BATCH = 16
MAX_ATTEMPTS = 3
PAUSE_SECONDS = 30

_TOLD: dict[Name, str] = {
    "toxicity": "An automatic check took this post for abusive.",
    "nudity": "An automatic check found nudity in this post.",
    "spam": "An automatic check took this post for spam.",
}
_UNCHECKED_SEVERITY = 0.1
# Under any report's: swearing alone scores near 1, and must not bury what members ask help with.
_MOST_SEVERITY = 0.25

Contents = dict[Subject, Post | Account]
Scores = dict[Subject, float]

log = logging.getLogger(__name__)
# This process's own, as the fault may be this machine's.
_paused_until: dict[tuple[Artifact | None, Artifact | None], float] = {}


async def score_next(core: Core, name: Name, lane: int) -> bool:
    """False if this process can do nothing in this lane now. A failure loses no post."""
    if not await store.next_in(core.db, name, lane, 1):
        return False
    async with core.db.claim(f"unscored-{lane}") as is_claimed:
        setup = (await store.setups(core.db))[name]
        if not is_claimed or (setup.is_active and _is_paused(setup)):
            return False
        if not (waiting := await store.next_in(core.db, name, lane, BATCH)):
            return False
        # After a crash they go one by one, so that only the one at fault is given up.
        waiting = [each for each in waiting if not each.attempts] or waiting[:1]
        loaded = await load_subjects(core.db, [Subject(w.account_id, w.post_id) for w in waiting])
        contents = {each: content for each, content in loaded.items() if _may_read(setup, content)}
        scores = None
        if waiting[0].attempts < MAX_ATTEMPTS:
            scores = await _score(core, setup, contents, waiting)
            if scores is None:
                return False
        await core.write(SERVER, partial(_conclude, setup, waiting, contents, scores))
        return True


async def scores_of_texts(core: Core, texts: list[str]) -> dict[Name, list[float]]:
    posts = [Post(0, 0, text=text) for text in texts]
    scores: dict[Name, list[float]] = {}
    for setup in (await store.setups(core.db)).values():
        if setup.is_ready and setup.id != "nudity":
            found = await _scores_by(core, setup, posts)
            scores[setup.id] = [found.get(place, 0) for place in range(len(posts))]
    if not scores:
        raise Invalid("No classifier of text is set up. Run: chirrup moderation setup")
    return scores


async def _scores_by(
    core: Core, setup: Setup, contents: Sequence[Post | Account]
) -> dict[int, float]:
    async with scratch_folder(core.settings) as scratch:
        return await scores_of(core.settings, setup, contents, Path(scratch))


def _is_paused(setup: Setup) -> bool:
    return time.monotonic() < _paused_until.get((setup.network, setup.screener), 0)


def _may_read(setup: Setup, content: Post | Account) -> bool:
    is_direct = isinstance(content, Post) and content.chosen_visibility == Visibility.DIRECT
    return setup.is_active and (setup.choice.direct_messages or not is_direct)


async def _score(
    core: Core, setup: Setup, contents: Contents, waiting: list[Waiting]
) -> Scores | None:
    try:
        found = await _scores_by(core, setup, list(contents.values()))
    except (Invalid, Crashed) as error:
        log.error("The %s classifier failed: %s", setup.id, error)
        _paused_until[setup.network, setup.screener] = time.monotonic() + PAUSE_SECONDS
        suspects = waiting if isinstance(error, Crashed) else []
        await core.write(SERVER, partial(_note_problem, setup, str(error), suspects))
        return None
    if setup.problem and found:
        await core.write(SERVER, partial(_note_problem, setup, None, []))
    return {subject: found[place] for place, subject in enumerate(contents) if place in found}


async def _note_problem(
    setup: Setup, problem: str | None, suspects: list[Waiting], tx: Transaction
) -> None:
    current = await store.locked(tx, setup.id)
    if (current.network, current.screener) == (setup.network, setup.screener):
        current.problem = problem
        await store.SETUPS.update(tx, current, ["problem"])
    await store.count_attempt(tx, suspects)


async def _conclude(
    setup: Setup, waiting: list[Waiting], contents: Contents, scores: Scores | None, tx: Transaction
) -> None:
    """Without `scores`, the classifier has given up, and people are asked to look."""
    await store.dequeue(tx, waiting)
    if scores is None:
        reason = f"The {setup.id} classifier could not process this"
        for subject in contents:
            await _flag(tx, subject, Finding(setup.id, reason, _UNCHECKED_SEVERITY))
        return
    high = [subject for subject in sorted(scores) if scores[subject] >= setup.choice.review_at]
    current = await load_subjects(tx, high)
    for subject in high:
        latest, score = current.get(subject), scores[subject]
        if latest is None or fingerprint(latest) != fingerprint(contents[subject]):
            continue  # an edit is scored in its turn
        finding = Finding(setup.id, f"Scored {score:.2f} for {setup.id}", _MOST_SEVERITY * score)
        remove_at = setup.choice.remove_at
        if subject.post_id and remove_at is not None and score >= remove_at:
            await remove_post(tx, subject.post_id, finding, _TOLD[setup.id])
        else:
            await _flag(tx, subject, finding)


async def _flag(tx: Transaction, subject: Subject, finding: Finding) -> None:
    if subject.post_id:
        await flag_post(tx, subject.post_id, finding)
    else:
        await flag_profile(tx, subject.account_id, finding)
