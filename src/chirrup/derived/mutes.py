"""Clears away timed mutes that have ended."""

from chirrup.actions import relations
from chirrup.core import Core
from chirrup.derived.registry import job


@job(every_seconds=600)
async def drop_ended_mutes(core: Core) -> None:
    await relations.drop_ended_mutes(core)
