"""The running server's parts, as every action and read is given them."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import AsyncExitStack
from typing import Any, Protocol, TypeVarTuple, cast

from chirrup.backends.activity import Activity
from chirrup.backends.buckets import Buckets
from chirrup.backends.caches import Cached, Caches, K, V
from chirrup.backends.database import Database, T, Work
from chirrup.backends.live import Live
from chirrup.backends.search import SearchIndex
from chirrup.model.events.base import Entry
from chirrup.model.settings import Settings

Ts = TypeVarTuple("Ts")


class Freshness(Protocol):
    """Keeps the caches in step with SQL, so that no reader waits for a consumer."""

    async def before_read(self) -> None:
        """After this, the caches reflect every write acknowledged so far, by any process."""

    async def after_write(self, entry: Entry) -> None: ...


class Core:
    freshness: Freshness
    # Set where the caches can fail: whether they have, and SQL cannot keep up.
    is_overloaded: Callable[[], bool] | None = None
    buckets: Buckets | None = None  # none while rate limits are off
    search_index: SearchIndex | None = None  # a cluster without OpenSearch has none

    def __init__(
        self,
        settings: Settings,
        db: Database,
        caches: Caches,
        activity: Activity,
        live: Live,
        celebrity_threshold: int,
    ) -> None:
        self.settings = settings
        self.db = db
        self.caches = caches
        self.activity = activity
        self.live = live
        self.celebrity_threshold = celebrity_threshold
        self.closing = AsyncExitStack()
        self._own: dict[object, Any] = {}

    def own(self, kind: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """What a module remembers for this server, in this process: one of each kind."""
        if kind not in self._own:
            self._own[kind] = kind(*arguments)
        return cast(T, self._own[kind])

    def load(self, cached: Cached[K, V], keys: Collection[K]) -> Awaitable[dict[K, V]]:
        return self.caches.get_many(cached, keys, self)

    async def load_one(self, cached: Cached[K, V], key: K) -> V | None:
        return (await self.caches.get_many(cached, (key,), self)).get(key)

    async def write(self, account_id: int, work: Work[T]) -> T:
        """One transaction on behalf of an account, or of the server itself if that is 0."""
        result, entry = await self.db.write(account_id, work)
        await self.freshness.after_write(entry)
        return result

    async def write_posts(self, account_id: int, work: Work[T]) -> T:
        """`write`, for work that publishes posts or boosts under new ids."""
        async with self.activity.posting():
            return await self.write(account_id, work)
