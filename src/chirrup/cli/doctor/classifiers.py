"""The classifiers that are switched on."""

from collections.abc import AsyncIterator
from pathlib import Path

from chirrup.backends.children import Crashed
from chirrup.backends.database import Reader
from chirrup.cli.doctor.findings import Finding, ok, problem, warning
from chirrup.media.scratch import scratch_folder
from chirrup.model.errors import Refusal
from chirrup.model.moderation.classifiers import Setup
from chirrup.model.posts import Post
from chirrup.model.settings import Settings
from chirrup.moderation.classifiers.scoring import scores_of
from chirrup.store.moderation import classifiers as store

_LONG_BACKLOG = 1000
_REMEDY = "See `chirrup moderation status`. Lost models come back with `chirrup moderation setup`."


async def check_classifiers(settings: Settings, db: Reader) -> AsyncIterator[Finding]:
    active = [each for each in (await store.setups(db)).values() if each.is_active]
    if not active:
        yield ok("No classifier is on. Rules and spam signals work without one.")
        return
    for setup in active:
        if failure := setup.problem or await _failure_of(settings, setup):
            yield problem(f"The {setup.id} classifier fails: {failure}", _REMEDY)
        else:
            yield ok(f"The {setup.id} classifier is on.")
    if await store.backlog(db, _LONG_BACKLOG) >= _LONG_BACKLOG:
        yield warning(
            f"Over {_LONG_BACKLOG:,} posts and profiles wait for the classifiers.",
            "If that does not fall, add a worker or switch a classifier off.",
        )


async def _failure_of(settings: Settings, setup: Setup) -> str | None:
    """This loads a model of text. One of pictures loads only when it is given one."""
    try:
        async with scratch_folder(settings) as scratch:
            await scores_of(settings, setup, [Post(0, 0, text="Good morning")], Path(scratch))
    except (Refusal, Crashed) as error:
        return str(error)
    return None
