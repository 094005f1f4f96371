"""What the steps of importing an archive share."""

import asyncio
import shutil
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from chirrup.actions.conversion import converted
from chirrup.actions.importing.columns import Ints
from chirrup.actions.uploads import take
from chirrup.archives.containers import DAMAGE, Member, Members
from chirrup.archives.history import History
from chirrup.archives.records import OldFile, Source
from chirrup.archives.texts import shortened, with_handles_abroad
from chirrup.core import Core
from chirrup.media.formats import HEAD_BYTES, format_of
from chirrup.media.scratch import scratch_folder
from chirrup.model.accounts import Standing
from chirrup.model.errors import Invalid
from chirrup.model.media import MAX_DESCRIPTION, Caption, Media, Purpose, Upload
from chirrup.model.text import Entity
from chirrup.model.transfers import Choices, Progress, Summary
from chirrup.store import accounts

_FILES_AT_ONCE = 2
_CHUNK = 2**20


@dataclass
class Arrival:
    core: Core
    account_id: int
    members: Members
    source: Source
    history: History
    choices: Choices
    summary: Summary
    progress: Progress
    post_ids: Ints = field(init=False)  # by a post's number; the last, for number -1, stays 0

    def __post_init__(self) -> None:
        self.post_ids = np.zeros(len(self.history) + 1, np.int64)
        self._own_domain = self.core.settings.domain.lower()
        self._turn = asyncio.Semaphore(_FILES_AT_ONCE)
        self._used: set[tuple[str, Purpose]] = set()

    def harmless(self, text: str, entities: list[Entity], known: Container[str] = ()) -> str:
        return with_handles_abroad(text, entities, self.source.domain, self._own_domain, known)

    async def accounts_here(self, claimed: set[tuple[int, str]]) -> set[tuple[int, str]]:
        """Of the ids and usernames that an archive mentions, those that are the same accounts."""
        found = await accounts.by_ids(self.core.db, [id for id, _ in claimed]) if claimed else []
        return claimed & {(a.id, a.username) for a in found if a.standing == Standing.ACTIVE}

    async def media(self, file: OldFile, purpose: Purpose) -> Media | None:
        """Made as an upload is, so one that a crash leaves unposted goes after a day."""
        name, member = file.path.rpartition("/")[2], self.members.get(file.path)
        if member is None:
            self.summary.skip("media files", "missing from the archive", name)
            return None
        if (file.path, purpose) in self._used:  # or a small archive could fill the disk
            self.summary.skip("media files", "that another post has", name)
            return None
        self._used.add((file.path, purpose))
        description = shortened(file.description, MAX_DESCRIPTION)
        focus = file.focus if all(abs(each) <= 1 for each in file.focus or ()) else None
        try:
            async with self._turn, scratch_folder(self.core.settings) as scratch:
                upload = Upload(Path(scratch, "file"))
                await asyncio.to_thread(_unpack, member, upload.path)
                media = await take(
                    self.core, self.account_id, upload, purpose, Caption(description, focus)
                )
            media = await converted(self.core, media)
            if media.problem:
                raise Invalid(media.problem)
        except (Invalid, *DAMAGE) as error:
            self.summary.skip("media files", "that cannot be used", f"{name}: {error}")
            return None
        if description != file.description:
            self.summary.skip("endings", f"of alt text over {MAX_DESCRIPTION:,} characters", name)
        return media


def _unpack(member: Member, path: Path) -> None:
    with member.open() as source, path.open("xb") as copy:
        format = format_of(head := source.read(HEAD_BYTES))
        if member.size > format.max_bytes:
            raise Invalid(f"It is over the limit of {format.max_bytes >> 20} MiB")
        copy.write(head)
        shutil.copyfileobj(source, copy, _CHUNK)
