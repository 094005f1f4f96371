"""Imports Mastodon's CSV files, by the same actions as if each row were done by hand."""

from collections.abc import Sequence
from io import BufferedReader

from chirrup.actions import follows, lists, relations
from chirrup.actions.marks import mark_post
from chirrup.archives.csv_files import Line, read_lines
from chirrup.core import Core
from chirrup.model.batches import in_batches
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.posts import Mark
from chirrup.model.relations import Tie
from chirrup.model.transfers import Progress, Summary, TableName
from chirrup.reads.addresses import posts_at, scene_of
from chirrup.store import accounts, marks, transfers
from chirrup.store import lists as list_store
from chirrup.store import relations as relation_store

NOUNS: dict[TableName, str] = {
    "following": "follows",
    "blocks": "blocks",
    "mutes": "mutes",
    "lists": "list members",
    "bookmarks": "bookmarks",
}

_AT_ONCE = 200
_TIES = {"blocks": (Tie.BLOCK,), "mutes": (Tie.MUTE,)}
_PRESENT = "already here"


async def import_csv(
    core: Core,
    account_id: int,
    table: TableName,
    file: BufferedReader,
    name: str,
    progress: Progress,
    local_domains: Sequence[str] = (),
) -> Summary:
    """It only adds. The whole file is read first, so one that is refused changes nothing."""
    importer = _Importer(core, account_id, table, local_domains)
    lines = read_lines(table, file, name, importer.summary)
    progress.begin(f"Importing {NOUNS[table]}", len(lines))
    for batch in in_batches(lines, _AT_ONCE):
        await core.freshness.before_read()
        await (importer.bookmark(batch) if table == "bookmarks" else importer.relate(batch))
        progress.done += len(batch)
    return importer.summary


class _Importer:
    def __init__(
        self, core: Core, account_id: int, table: TableName, domains: Sequence[str]
    ) -> None:
        self._core, self._account_id, self._table = core, account_id, table
        self._domains = {domain.lower() for domain in ("", core.settings.domain, *domains)}
        self._lists: dict[str, tuple[int, set[str]]] = {}  # by title: the id, and members' names
        self.summary = Summary()

    async def bookmark(self, lines: list[Line]) -> None:
        scene = await scene_of(self._core, self._account_id)
        found = await posts_at(scene, [line.address for line in lines])
        held = await marks.on_posts(self._core.db, self._account_id, [p.id for p in found.values()])
        present = {id for id, kind in held if kind == Mark.BOOKMARK}
        for line in lines:
            if (post := found.get(line.address)) is None:
                self._skip("whose post is not on this server", line.address)
            elif post.id in present:
                self._skip(_PRESENT)
            else:
                await mark_post(self._core, scene.viewer, post, Mark.BOOKMARK)
                present.add(post.id)
                self.summary.add("bookmarks")

    async def relate(self, lines: list[Line]) -> None:
        db, kinds = self._core.db, _TIES.get(self._table, (Tie.FOLLOW, Tie.REQUEST))
        await scene_of(self._core, self._account_id)
        names = [line.address.lower().partition("@")[0] for line in lines]
        ids = {name.lower(): id for id, name in await accounts.active_named(db, names)}
        related = {
            each.target_id
            for each in await relation_store.between(db, self._account_id, list(ids.values()))
            if each.account_id == self._account_id and each.kind in kinds
        }
        for line in lines:
            name, _, domain = line.address.lower().partition("@")
            if domain not in self._domains:
                self._skip("on another server, which this one cannot reach", line.address)
            elif (id := ids.get(name)) is None:
                self._skip("with no such account here", line.address)
            else:
                try:
                    is_new = await self._apply(line, name, id, is_related=id in related)
                except (Invalid, Forbidden, NotFound) as refusal:
                    self._skip("refused", f"{name}: {refusal}")
                    continue
                related.add(id)
                if is_new:
                    self.summary.add(NOUNS[self._table])
                else:
                    self._skip(_PRESENT)

    async def _apply(self, line: Line, name: str, id: int, *, is_related: bool) -> bool:
        """False if nothing was added. What the file says about options replaces what was set."""
        core, own_id = self._core, self._account_id
        if self._table == "lists":
            return await self._add_member(line.title, name, id, is_followed=is_related)
        if self._table == "following":
            options = (line.show_boosts, line.notify, line.languages)
            if not is_related or options != (None, None, None):
                await follows.follow(
                    core,
                    own_id,
                    id,
                    show_boosts=options[0],
                    notify=options[1],
                    languages=options[2],
                )
        elif self._table == "mutes":
            if not is_related or line.hide_notifications is not None:
                await relations.mute(
                    core, own_id, id, notifications=line.hide_notifications is not False
                )
        elif not is_related:
            await relations.block(core, own_id, id)
        return not is_related

    async def _add_member(self, title: str, name: str, id: int, *, is_followed: bool) -> bool:
        core, own_id = self._core, self._account_id
        if title not in self._lists:
            owned = {each.title: each for each in await list_store.owned_by(core.db, own_id)}
            if (found := owned.get(title)) is None:
                found = await lists.create_list(core, own_id, title, "list", is_exclusive=False)
                self.summary.add("lists")
            names = await transfers.list_members(core.db, own_id, found.id)
            self._lists[title] = found.id, set(map(str.lower, names))
        list_id, members = self._lists[title]
        if name in members:
            return False
        if not is_followed and id != own_id:  # a list holds only accounts that its owner follows
            await follows.follow(core, own_id, id)
            self.summary.add("follows")
        try:
            await lists.add_members(core, own_id, list_id, [id])
        except Invalid:
            raise Invalid("Import again once they have accepted your request to follow") from None
        members.add(name)
        return True

    def _skip(self, reason: str, example: str = "") -> None:
        self.summary.skip(NOUNS[self._table], reason, example)
