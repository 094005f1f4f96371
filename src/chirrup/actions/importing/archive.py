"""Imports one account's archive from X or Mastodon. Run again, it goes on where it stopped."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import IO

from chirrup.actions.importing.arrival import Arrival
from chirrup.actions.importing.old_marks import bring_marks
from chirrup.actions.importing.old_posts import OldPosts
from chirrup.actions.importing.old_profile import bring_profile
from chirrup.archives.containers import Members, opened_archive
from chirrup.archives.history import History
from chirrup.archives.mastodon import OUTBOX, MastodonArchive
from chirrup.archives.records import Source
from chirrup.archives.shelf import Shelf
from chirrup.archives.twitter import TwitterArchive
from chirrup.backends.database import claim_in_turn
from chirrup.core import Core
from chirrup.media.scratch import nameless_file, spare_bytes
from chirrup.model.errors import Invalid
from chirrup.model.posts import VISIBILITY_NAMES, Visibility
from chirrup.model.transfers import MAX_ENTRIES, Choices, Progress, Summary
from chirrup.reads.accounts import active_account

_CLAIMS = 251  # accounts share these names, as SQLite keeps a file for each
UNANSWERED = (
    "The archive does not show who all its posts were for, and an answer was missing. "
    "So some may reach more people than they did on X."
)


async def import_archive(
    core: Core,
    account_id: int,
    file: Path | IO[bytes],
    choices: Choices,
    progress: Progress,
    most_recent_posts: int = MAX_ENTRIES,
    *,
    can_ask: bool = False,
) -> Summary:
    """All its posts are read before any is written, so a damaged archive changes nothing.

    It keeps a core busy, so a server runs it in a process of its own. If somebody is there
    to ask, an archive that does not show who its posts were for is refused.
    """
    await active_account(core, account_id)
    summary = Summary()
    async with _read(core, file, choices, summary, progress) as (members, source, history):
        if can_ask and source.questions:
            raise Invalid(" ".join(["Nothing was imported.", *source.questions]))
        arrival = Arrival(core, account_id, members, source, history, choices, summary, progress)
        # Two imports at once would each take the other's posts for missing.
        async with claim_in_turn(core.db, f"archive-{account_id % _CLAIMS}"):
            await OldPosts(arrival, most_recent_posts).bring()
            await bring_profile(arrival)
            await bring_marks(arrival)
    if source.questions:
        summary.notes.append(UNANSWERED)
    return summary


async def preview_archive(core: Core, file: Path, choices: Choices, progress: Progress) -> Summary:
    """Who could see its posts on the old network, as far as can be told. Nothing is written."""
    summary = Summary()
    async with _read(core, file, choices, summary, progress) as (_, source, history):
        summary.notes += source.questions
        for visibility, name in enumerate(VISIBILITY_NAMES):
            summary.add(f"{name} posts", history.count(Visibility(visibility)))
    return summary


@asynccontextmanager
async def _read(
    core: Core, file: Path | IO[bytes], choices: Choices, summary: Summary, progress: Progress
) -> AsyncIterator[tuple[Members, Source, History]]:
    """On the loop, where Ctrl-C can end it, with pauses in which progress is reported."""
    new_file = partial(nameless_file, core.settings)
    progress.begin("Opening", 0)
    with opened_archive(file, new_file, spare_bytes(core.settings)) as members, new_file() as spool:
        shelf = Shelf(spool)
        source: Source = (
            MastodonArchive(members, summary, progress)
            if OUTBOX in members
            else TwitterArchive(members, choices, summary, progress, shelf)
        )
        history = History(shelf)
        for _ in history.read(source, summary):
            await asyncio.sleep(0)
        yield members, source, history
