"""Writes a network in one transaction, keeping every rule that the API keeps."""

import os
from collections import Counter as Tally
from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import numpy as np

from chirrup.actions.importing.backdating import SLOTS_PER_MILLISECOND, IdSpace, backdated_ids
from chirrup.actions.importing.columns import (
    Flags,
    Ints,
    distinct,
    fetch_columns,
    ints,
    pairs,
    places,
    rows,
    run_starts,
    unpaired,
)
from chirrup.actions.importing.files import Network
from chirrup.backends.database import Row, Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import Account, Standing
from chirrup.model.counters import Counter
from chirrup.model.errors import Invalid
from chirrup.model.events.base import Reset
from chirrup.model.posts import Mark, Post
from chirrup.model.relations import Tie
from chirrup.model.settings import Settings
from chirrup.model.tables import problem
from chirrup.search.slices import note_gaps
from chirrup.store import imports as store
from chirrup.store.accounts import ACCOUNTS
from chirrup.store.posts import POSTS

Progress = Callable[[int], None]  # is told of each further number of rows dealt with

_NAMES_PER_QUERY = 2000
_FOLLOWS_AT_ONCE = 320_000
_REPEATED = "repeated in the file"
_PRESENT = "already here"
_INACTIVE = "of an account that is not active"
_BLOCKED = "across a block"


class Outcome(msgspec.Struct):
    added: Tally[str] = msgspec.field(default_factory=Tally)
    left_out: Tally[tuple[str, str]] = msgspec.field(default_factory=Tally)  # by kind and reason


async def load_network(core: Core, network: Network, advance: Progress) -> Outcome:
    return await core.write(0, lambda tx: _Load(tx, core.settings, network, advance).run())


class _Load:
    """Arrays named for accounts are indexed by an account's number, for posts by a post's row."""

    def __init__(
        self, tx: Transaction, settings: Settings, network: Network, advance: Progress
    ) -> None:
        self._tx, self._settings, self._network, self._advance = tx, settings, network, advance
        self._outcome = Outcome()
        count = len(network.names.usernames)
        self._account_ids = np.zeros(count, np.int64)
        self._is_new = np.ones(count, np.bool_)
        self._is_inactive = np.zeros(count, np.bool_)
        self._is_locked = np.zeros(count, np.bool_)
        self._mentionable: dict[str, tuple[int, str]] = {}
        self._post_ids = np.zeros(len(network.keys), np.int64)
        self._new_post_ids = ints([])

    async def run(self) -> Outcome:
        await store.lock(self._tx)
        await self._find_accounts()
        await self._add_accounts()
        await self._add_follows()
        await self._add_posts()
        await self._add_likes()
        if len(ids := self._new_post_ids):
            await note_gaps(self._tx, int(ids[0]), int(ids[-1]))
        if self._outcome.added.total():
            self._tx.emit(Reset())
        return self._outcome

    async def _find_accounts(self) -> None:
        names = self._network.names
        wanted = sorted(self._network.mentioned.union(map(str.lower, names.usernames)))
        for start in range(0, len(wanted), _NAMES_PER_QUERY):
            found = await store.accounts_named(self._tx, wanted[start : start + _NAMES_PER_QUERY])
            for id, username, standing, locked in found:
                name = username.lower()
                if standing == Standing.ACTIVE and name in self._network.mentioned:
                    self._mentionable[name] = id, username
                if (number := names.get(name)) is not None:
                    self._account_ids[number], self._is_new[number] = id, False
                    self._is_inactive[number] = standing != Standing.ACTIVE
                    self._is_locked[number] = locked

    async def _add_accounts(self) -> None:
        network, new = self._network, np.flatnonzero(self._is_new)
        # Each joins ahead of the first thing that it did, leaving that moment's ids to the posts.
        first_seen = np.full(len(self._is_new), clock.now())
        np.minimum.at(first_seen, network.authors, network.posted_at)
        np.minimum.at(first_seen, network.likers, network.liked_at)
        joined = (first_seen[new] - 1 - len(new) // SLOTS_PER_MILLISECOND).clip(min=0)
        self._account_ids[new] = await backdated_ids(self._tx, IdSpace.SUBJECTS, joined)

        def accounts() -> Iterator[Row]:
            for id, number in rows(self._account_ids[new], new):
                username = network.names.usernames[number]
                if username.lower() in network.mentioned:
                    self._mentionable[username.lower()] = id, username
                yield ACCOUNTS.row(Account(id, username))

        await self._tx.copy(ACCOUNTS.name, ACCOUNTS.fields, accounts())
        self._outcome.added["accounts"] = len(new)

    async def _add_follows(self) -> None:
        network, ids = self._network, self._account_ids
        if not len(network.followers):
            return
        links = distinct(pairs(network.followers, network.followees))
        self._note("follows", _REPEATED, len(network.followers) - len(links))
        are_friends = self._settings.relationships == "friend"
        if are_friends:
            links = distinct(np.concatenate([links, pairs(*unpaired(links)[::-1])]))
        owners, kinds, targets = await fetch_columns(self._tx, store.ties_of, ids[~self._is_new], 3)
        owners, targets, is_block = places(owners, ids), places(targets, ids), kinds == Tie.BLOCK
        ties, turned = pairs(owners, targets), pairs(targets, owners)
        blocks = np.append(ties[is_block], turned[is_block])
        present = np.append(ties[~is_block], turned[~is_block & are_friends])
        followers, followees = unpaired(links)
        wanted = self._sift(
            "follows",
            {
                "of oneself": followers == followees,
                _PRESENT: places(links, present) >= 0,
                _INACTIVE: self._is_inactive[followers] | self._is_inactive[followees],
                _BLOCKED: places(links, blocks) >= 0,
                "of an account that approves its followers": self._is_locked[followees]
                | (self._is_locked[followers] & are_friends),
            },
        )
        followers, followees = followers[wanted], followees[wanted]
        del links, wanted
        self._check_follow_limit(followers, owners[~is_block])
        await self._count_on_accounts(Counter.FOLLOWING, followers)
        await self._count_on_accounts(Counter.FOLLOWERS, followees)
        start = clock.now() - 1 - len(followers) // SLOTS_PER_MILLISECOND
        for at in range(0, len(followers), _FOLLOWS_AT_ONCE):
            part = slice(at, at + _FOLLOWS_AT_ONCE)
            moment = start + at // SLOTS_PER_MILLISECOND
            await self._write_follows(ids[followers[part]], ids[followees[part]], moment)

    async def _write_follows(self, followers: Ints, followees: Ints, moment: int) -> None:
        ids = await backdated_ids(self._tx, IdSpace.RELATIONS, np.full(len(followers), moment))
        # These followers' rows fit the page cache, and this sweeps the index by target only once.
        order = np.argsort(followees, kind="stable")
        await store.add_follows(
            self._tx,
            rows(followers[order], int(Tie.FOLLOW), followees[order], ids, advance=self._advance),
        )

    def _check_follow_limit(self, followers: Ints, earlier: Ints) -> None:
        tally = partial(np.bincount, minlength=len(self._account_ids))
        more, limit = tally(followers), self._settings.max_follows
        totals = np.where(more > 0, more + tally(earlier), 0)
        if totals.max() > limit:
            raise Invalid(
                f"{self._network.names.usernames[totals.argmax()]} would follow {totals.max()} "
                f"accounts, over the limit of {limit}. Take some out, or raise CHIRRUP_MAX_FOLLOWS"
            )

    async def _add_posts(self) -> None:
        network, tx = self._network, self._tx
        keys, digests, earlier_ids = await fetch_columns(tx, store.posts_keyed, network.keys, 3)
        keyed = places(keys, network.keys)
        is_same = network.digests[keyed] == digests
        self._post_ids[keyed[is_same]] = earlier_ids[is_same]
        reasons = {
            _REPEATED: places(network.keys, network.keys) != np.arange(len(network.keys)),
            "imported before": self._post_ids != 0,
            _INACTIVE: self._is_inactive[network.authors],
        }
        is_wanted = self._sift("posts", reasons)
        new = np.flatnonzero(is_wanted)
        self._post_ids[new] = await backdated_ids(tx, IdSpace.SUBJECTS, network.posted_at[new])
        new = new[np.argsort(self._post_ids[new])]  # every table is filled in the order of its key
        self._new_post_ids = self._post_ids[new]
        await tx.copy(POSTS.name, POSTS.fields, self._post_rows(new))
        await store.add_tags(tx, self._tag_rows(is_wanted))
        await self._count_on_accounts(Counter.POSTS, network.authors[new])
        new = new[np.argsort(network.keys[new])]
        await store.add_post_keys(
            tx, rows(network.keys[new], network.digests[new], self._post_ids[new])
        )

    def _post_rows(self, new: Ints) -> Iterator[Row]:
        network, known = self._network, self._mentionable
        ends = network.text_ends[new]
        starts = np.where(new > 0, network.text_ends[new - 1], 0)
        authors, spool = self._account_ids[network.authors[new]], network.spool.fileno()
        for id, author_id, start, end in rows(
            self._post_ids[new], authors, starts, ends, advance=self._advance
        ):
            text, names = msgspec.msgpack.decode(os.pread(spool, end - start, start))
            mentions = tuple([known[name] for name in names if name in known])
            yield POSTS.row(Post(id, author_id, text=text, mentions=mentions))

    def _tag_rows(self, is_wanted: Flags) -> Iterator[Row]:
        network, tags = self._network, list(self._network.tags)
        kept = is_wanted[network.tagged]
        numbers, posts = network.tag_numbers[kept], network.tagged[kept]
        order = np.lexsort((self._post_ids[posts], numbers))
        numbers, posts = numbers[order], posts[order]
        authors = self._account_ids[network.authors[posts]]
        for number, post_id, author_id in rows(numbers, self._post_ids[posts], authors):
            yield tags[number], post_id, author_id, True

    async def _add_likes(self) -> None:
        network, tx, ids = self._network, self._tx, self._account_ids
        liked_ids = await self._liked_ids()
        post_ids = distinct(liked_ids)
        is_new_post = places(post_ids, self._new_post_ids) >= 0
        posts = places(liked_ids, post_ids)
        links = pairs(network.likers, posts)
        order = np.lexsort((network.liked_at, links))
        links, posts, likers = links[order], posts[order], network.likers[order]
        present, authors = await fetch_columns(tx, store.authors_of, post_ids, 2)
        author_ids = np.zeros(len(post_ids), np.int64)
        author_ids[places(present, post_ids)] = authors
        owners, liked = await fetch_columns(tx, store.likes_of, post_ids[~is_new_post], 2)
        wanted = self._sift(
            "likes",
            {
                _REPEATED: ~run_starts(links),
                "of a post that is gone": author_ids[posts] == 0,
                _PRESENT: places(links, pairs(places(owners, ids), places(liked, post_ids))) >= 0,
                _INACTIVE: self._is_inactive[likers],
                _BLOCKED: await self._are_blocked(ids[likers], author_ids[posts]),
            },
        )
        likers, posts = likers[wanted], posts[wanted]
        own_ids = await backdated_ids(tx, IdSpace.MARKS, network.liked_at[order][wanted])
        await store.add_likes(
            tx, rows(ids[likers], post_ids[posts], int(Mark.LIKE), own_ids, advance=self._advance)
        )
        await self._count(Counter.LIKES, posts, post_ids, is_new_post)

    async def _liked_ids(self) -> Ints:
        """A like means a post of this import, or else the one that an earlier import brought."""
        network = self._network
        here = places(network.liked_keys, network.keys)
        liked_ids = np.append(self._post_ids, 0)[here]
        others = np.flatnonzero(here < 0)
        wanted = network.liked_keys[others]
        keys, _, post_ids = await fetch_columns(self._tx, store.posts_keyed, wanted, 3)
        found = places(wanted, keys)
        shared = keys[places(keys, keys) != np.arange(len(keys))]
        for is_bad, message in (
            (found < 0, "No imported post has this id. Give the file that has it with --posts"),
            (
                places(wanted, shared) >= 0,
                "Several earlier imports had a post with this id. Name the right file with --posts",
            ),
        ):
            if is_bad.any():
                raise problem(network.likes_name, network.like_lines[others[is_bad][0]], message)
        liked_ids[others] = post_ids[found]
        return liked_ids

    async def _are_blocked(self, ones: Ints, others: Ints) -> Flags:
        """Whether either account of each pair blocks the other."""
        blocks = await fetch_columns(self._tx, store.blocks_of, np.append(ones, others), 2)
        involved = distinct(blocks.ravel())
        blockers, blocked = (places(ids, involved) for ids in blocks)
        both_ways = np.append(pairs(blockers, blocked), pairs(blocked, blockers))
        return places(pairs(places(ones, involved), places(others, involved)), both_ways) >= 0

    async def _count_on_accounts(self, counter: Counter, numbers: Ints) -> None:
        await self._count(counter, numbers, self._account_ids, self._is_new)

    async def _count(self, counter: Counter, numbers: Ints, ids: Ints, is_new: Flags) -> None:
        """One more for `ids[number]`, for each of the numbers."""
        amounts = np.bincount(numbers, minlength=len(ids))
        first, further = (amounts > 0) & is_new, (amounts > 0) & ~is_new
        await store.add_first_counts(self._tx, rows(ids[first], int(counter), 0, amounts[first]))
        for id, amount in rows(ids[further], amounts[further]):
            self._tx.count(id, counter, amount)

    def _sift(self, kind: str, reasons: dict[str, Flags]) -> Flags:
        """The rows that no reason rules out. The others are noted under the first that does."""
        wanted = np.ones_like(next(iter(reasons.values())))
        for reason, applies in reasons.items():
            self._note(kind, reason, int((wanted & applies).sum()))
            wanted &= ~applies
        self._outcome.added[kind] = int(wanted.sum())
        return wanted

    def _note(self, kind: str, reason: str, count: int) -> None:
        if count:
            self._outcome.left_out[kind, reason] += count
            self._advance(count)
