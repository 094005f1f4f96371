"""Pure pull: how many authors' windows the Bloom filters save a page from reading."""

import numpy as np

from bench.cluster.rig import RECENT_HOURS
from bench.report import print_row
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.paging import Span
from chirrup.model.viewer import Authors
from chirrup.reads.oauth import authenticate
from chirrup.reads.timelines import home_feed
from chirrup.store.timelines import by_authors
from chirrup.timelines.heads import load_heads
from chirrup.timelines.planner import next_ids
from chirrup.timelines.streams import AUTHOR

_READERS = 300
_POLLS = {"30 s": 30 * clock.SECOND, "5 min": 5 * clock.MINUTE, "1 h": clock.HOUR}


class _Counting:
    """The core, noting which authors' windows are read."""

    def __init__(self, core):
        self._core = core
        self.authors = set()

    def __getattr__(self, name):
        return getattr(self._core, name)

    def load(self, cached, keys):
        if cached is AUTHOR.windows:
            self.authors.update(keys)
        return self._core.load(cached, keys)


async def pull(rig, seed):
    async with rig.deployed(celebrity_threshold=0) as (core, _, _):
        accounts, newest = await load_heads(core.db)
        now = int(newest.max())
        viewers = [(await authenticate(core, token))[1] for token in rig.tokens[:_READERS]]
        followed = np.mean([len(viewer.home_authors.ids) for viewer in viewers])
        spans = {f"Poll after {name}": now - first_id_at(age) for name, age in _POLLS.items()}
        print(f"\n### Pure pull, for readers of {followed:.0f} authors on average\n")
        print_row(["Page", "Windows read", "Reads saved"])
        print_row(["---", "--:", "--:"])
        for name, above in (spans | {"Newest 20": 0}).items():
            read = np.mean([await _windows_read(core, each, Span(20, above)) for each in viewers])
            print_row([name, f"{read:.1f}", f"{1 - read / followed:.1%}"])

        # The oldest slice that the recent hours touch may reach back twice as far.
        long_ago = now - first_id_at(2 * RECENT_HOURS * clock.HOUR)
        silent = Authors(accounts[newest < long_ago].tolist())
        heads = await core.activity.heads(silent, pulled_only=False)
        wrong = np.mean(heads > now - first_id_at(RECENT_HOURS * clock.HOUR))
        print(f"\nFalse positives, in all slices of the last {RECENT_HOURS} hours: {wrong:.2%}.")


async def _windows_read(core, viewer, span):
    counting = _Counting(core)
    await core.freshness.before_read()
    ids = await next_ids(counting, home_feed(viewer), span)
    assert ids == await by_authors(core.db, viewer.home_authors.ids.tolist(), span)
    return len(counting.authors)
