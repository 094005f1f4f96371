import asyncio

import pytest

from chirrup.backends import pacing


@pytest.mark.parametrize(
    ("delay", "wanted", "interval"), [(0, 0, 6), (11, 0, 11), (11, 15, 15), (500, 0, 20)]
)
async def test_work_waits_only_while_others_are_busy_and_longer_behind_a_queue(
    monkeypatch, delay, wanted, interval
):
    seconds = 0

    async def keep_busy():
        nonlocal seconds
        while True:
            seconds += 1
            await asyncio.sleep(0)

    async def waited():
        began = seconds
        await pace.wait(wanted)
        return seconds - began

    monkeypatch.setattr(pacing, "monotonic", lambda: seconds)
    monkeypatch.setattr(pacing.QUEUE, "delay", delay)
    pace = pacing.Pace(shortest=6, longest=20)
    assert [await waited() for _ in range(3)] == [0, 0, 0]
    others = asyncio.create_task(keep_busy())
    assert [await waited() for _ in range(3)] == [interval] * 3
    others.cancel()
    assert await waited() == 0


@pytest.mark.parametrize(("delay", "seconds"), [(0, 0), (0.1, 1)])
async def test_background_work_waits_until_the_queue_is_gone_or_its_patience_ends(
    monkeypatch, delay, seconds
):
    monkeypatch.setattr(pacing, "monotonic", lambda: 0)
    monkeypatch.setattr(pacing.QUEUE, "delay", 0.1)
    work = asyncio.create_task(pacing.let_queue_pass())
    await asyncio.sleep(0.03)
    assert not work.done()

    pacing.QUEUE.delay = delay
    monkeypatch.setattr(pacing, "monotonic", lambda: seconds)
    await asyncio.wait_for(work, 20)
