import asyncio

import pytest

from chirrup.backends.single_flight import SingleFlight


class Source:
    """Its loads wait at a gate. A value is the number of the load that read it; 0 is missing."""

    def __init__(self):
        self.flights, self.gate = SingleFlight(), asyncio.Event()
        self.loads, self.kept, self.failures = [], [], 0

    async def load(self, keys):
        self.loads.append(keys)
        number = len(self.loads)
        await self.gate.wait()
        if number <= self.failures:
            raise OSError("down")
        return {key: number for key in keys if key}

    async def ask(self, *keys):
        keep = lambda key, value: self.kept.append((key, value))  # noqa: E731
        task = asyncio.create_task(self.flights.load(list(keys), self.load, keep))
        await asyncio.sleep(0)
        return task


async def test_readers_share_the_load_of_each_key():
    source = Source()
    readers = [await source.ask(*keys) for keys in [(0, 1), (0, 1), (1, 2)]]
    source.gate.set()
    assert await asyncio.gather(*readers) == [{1: 1}, {1: 1}, {1: 1, 2: 2}]
    assert source.loads == [[0, 1], [2]]
    assert source.kept == [(0, None), (1, 1), (2, 2)]


async def test_a_key_that_changes_during_its_load_is_neither_kept_nor_shared():
    source = Source()
    early = await source.ask(1)
    source.flights.abandon(1)
    late = await source.ask(1)
    source.gate.set()
    assert (await early, await late, source.kept) == ({1: 1}, {1: 2}, [(1, 2)])


@pytest.mark.parametrize("error", [OSError, asyncio.CancelledError])
async def test_others_load_for_themselves_when_the_first_reader_fails(error):
    source = Source()
    source.failures = 1
    first, second = await source.ask(1), await source.ask(1)
    if error is asyncio.CancelledError:
        first.cancel()
    source.gate.set()
    with pytest.raises(error):
        await first
    assert (await second, source.kept) == ({1: 2}, [(1, 2)])
