import pytest
from hypothesis import given
from hypothesis import strategies as st

from chirrup.model import clock
from chirrup.model.ids import WORKERS, Snowflakes
from tests.support.server import ids

NOW = 1_700_000_000_000
workers = st.integers(0, WORKERS - 1)


def test_an_id_is_milliseconds_then_worker_then_sequence():
    snowflakes = Snowflakes(5)
    assert [snowflakes.next_at(NOW) for _ in range(2)] == [NOW << 16 | 5 << 6 | n for n in (0, 1)]


@given(workers, st.lists(st.tuples(st.integers(-3, 3), st.integers(1, 150)), max_size=6))
def test_ids_rise_and_stay_the_workers_own_whatever_the_clock_does(worker, bursts):
    snowflakes = Snowflakes(worker)
    made = [snowflakes.next_at(NOW + shift) for shift, count in bursts for _ in range(count)]
    assert made == sorted(set(made))
    assert all(id >> 6 & 1023 == worker for id in made)


@given(workers, st.integers(NOW << 16, (NOW + 2) << 16))
def test_a_worker_can_start_above_any_id(worker, id):
    snowflakes = Snowflakes(worker)
    snowflakes.advance_past(id)
    made = snowflakes.next_at(NOW)
    assert (made > id, made >> 6 & 1023) == (True, worker)


@pytest.mark.embedded  # a cluster's ids never repeat, but only each worker's own are in order
async def test_posts_keep_their_order_when_the_clock_steps_back(server, advance_clock):
    ada = await server.person("ada")
    first = await ada.post()
    advance_clock(-clock.HOUR)
    second = await ada.post()
    await server.restart()
    third = await ada.post()
    assert ids(await ada.home()) == ids([third, second, first])
