"""The state of the classifiers."""

from msgspec.structs import asdict

from chirrup.core import Core
from chirrup.model.entities.classifiers import Classifier, ClassifierStatus
from chirrup.model.moderation.classifiers import Setup
from chirrup.store.moderation import classifiers as store

MOST_COUNTED = 100_000


async def status(core: Core) -> ClassifierStatus:
    setups = list((await store.setups(core.db)).values())
    backlog = await store.backlog(core.db, MOST_COUNTED)
    return ClassifierStatus(list(map(classifier_of, setups)), backlog, _summary(setups, backlog))


def classifier_of(setup: Setup) -> Classifier:
    return Classifier(
        name=setup.id,
        ready=setup.is_ready,
        model=setup.network.description if setup.network else None,
        training=setup.screener.description if setup.screener else None,
        problem=setup.problem if setup.is_active else None,
        **asdict(setup.choice),
    )


def _summary(setups: list[Setup], backlog: int) -> str:
    without = "so this server runs on rules and spam signals alone."
    if not any(each.is_ready for each in setups):
        return f"No classifier is set up, {without} Run: chirrup moderation setup"
    if not (active := [each for each in setups if each.is_active]):
        return f"The classifiers are switched off, {without}"
    for each in active:
        if each.problem:
            return f"The {each.id} classifier fails, with {backlog:,} waiting: {each.problem}"
    names = " and ".join(each.id for each in active).replace(" and ", ", ", len(active) - 2)
    waiting = f", with {backlog:,} waiting" if backlog else ""
    return f"New posts and profiles are checked for {names}{waiting}."
