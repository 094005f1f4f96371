import random

import msgspec
import numpy as np
import pytest

from chirrup.model.clock import DAY, HOUR, MINUTE
from chirrup.model.ids import first_id_at
from chirrup.model.shared_links import link_id, links_in
from chirrup.trends.rules import Period, baseline_period, scale_at
from chirrup.trends.tally import HEAVY_HITTERS, Part, Tally, Whole

NOW = 20_000 * DAY
WINDOW = 15 * MINUTE


def used(subject, accounts, ago=0):
    return [(subject, first_id_at(account), first_id_at(NOW - ago)) for account in accounts]


def tally_of(*batches):
    tally = Tally()
    tally.merge([Part.of(uses) for uses in batches])
    return tally


def test_accounts_count_and_repeats_do_not():
    tally = tally_of(used("x", [1] * 100), used("y", range(10)))
    counts = tally.heavy_hitters(NOW - WINDOW)
    assert list(counts) == ["y", "x"]
    assert counts == pytest.approx({"y": 10, "x": 1}, rel=0.25)


def test_the_window_slides_and_can_have_any_length():
    tally = tally_of(used("old", range(9), ago=16 * MINUTE), used("new", range(9), ago=14 * MINUTE))
    assert list(tally.heavy_hitters(NOW - WINDOW)) == ["new"]
    assert set(tally.heavy_hitters(NOW - HOUR)) == {"new", "old"}


def test_workers_that_overlap_merge_into_what_one_would_have_counted():
    chance = random.Random(1)
    uses = [
        use
        for _ in range(3000)
        for use in used(chance.randrange(50), [chance.randrange(400)], chance.randrange(HOUR))
    ]
    one = tally_of(uses)
    merged = tally_of(uses[2500:], uses[2500:])
    merged.merge([tally_of(part).whole(NOW) for part in (uses[1000:2600], uses[:1500])])
    assert merged.heavy_hitters(NOW - WINDOW) == one.heavy_hitters(NOW - WINDOW)
    assert merged.crowd(NOW - WINDOW) == one.crowd(NOW - WINDOW)
    assert merged.lacking(uses) == []
    assert tally_of(uses).lacking(used(51, [1])) == used(51, [1])


def test_heavy_hitters_stand_out_from_a_flood_in_fixed_memory():
    minimum = scale_at(NOW, lambda since: 100_000).minimum
    sizes = {f"big{n}": minimum * 2 ** (n % 6) for n in range(24)}
    tally = tally_of(*(used(tag, range(size)) for tag, size in sizes.items()))
    for start in range(0, 100_000, 20_000):
        tally.merge([Part.of([used(f"t{n}", [n])[0] for n in range(start, start + 20_000)])])
        counts = tally.heavy_hitters(NOW - WINDOW)
    # Noise lifts a few of the flood above the smallest. The recount drops those, and goes on.
    assert set(list(counts)[: HEAVY_HITTERS // 2]) >= set(sizes)
    assert np.mean([abs(counts[tag] / size - 1) for tag, size in sizes.items()]) < 0.15
    assert tally.crowd(NOW - WINDOW) == pytest.approx(100_000, rel=0.3)
    whole = tally.whole(NOW)
    assert len(whole.subjects) == HEAVY_HITTERS
    assert len(whole.cells) < 2_200_000


@pytest.mark.parametrize(
    ("accounts_an_hour", "window", "minimum"),
    [(0.5, DAY, 3), (60, 2 * HOUR, 4), (400, WINDOW, 4), (36_000, WINDOW, 32)],
)
def test_window_and_minimum_follow_the_crowd(accounts_an_hour, window, minimum):
    assert scale_at(NOW, lambda since: accounts_an_hour * (NOW - since) / HOUR) == (window, minimum)


@pytest.mark.parametrize(
    ("age", "window", "period"),
    [
        (30 * DAY, WINDOW, Period(NOW - 7 * DAY - 75 * MINUTE // 2, WINDOW, 4)),
        (30 * DAY, DAY, Period(NOW - 8 * DAY, DAY, 1)),
        (3 * DAY, WINDOW, Period(NOW - DAY - 75 * MINUTE // 2, WINDOW, 4)),
        (3 * DAY, DAY, Period(NOW - 2 * DAY, DAY, 1)),
        (50 * MINUTE, WINDOW, Period(NOW - 3 * WINDOW, WINDOW, 2)),
        (20 * MINUTE, WINDOW, None),
        (30 * HOUR, DAY, None),
    ],
)
def test_the_baseline_is_as_far_back_as_the_server_goes(age, window, period):
    assert baseline_period(NOW + MINUTE, window, NOW - age) == period


def test_a_piece_of_the_wrong_shape_is_refused_before_it_is_merged():
    part = Part.of(used("x", range(5)))
    whole = tally_of(used("x", range(5))).whole(NOW)
    for piece, field in ((part, "marks"), (whole, "cells"), (whole, "crowd")):
        values = msgspec.structs.asdict(piece) | {field: getattr(piece, field)[:-4]}
        damaged = msgspec.msgpack.encode([type(piece).__name__, *values.values()])
        with pytest.raises(msgspec.DecodeError, match=r"shape|one mark"):
            msgspec.msgpack.decode(damaged, type=Part | Whole)


def test_spellings_of_a_link_are_one_link():
    text = "HTTPS://News.Example/A?id=1&utm_source=x#top and https://news.example/A?id=1."
    assert list(links_in(text).values()) == ["https://news.example/A?id=1"]
    assert link_id("https://news.example") == link_id("https://news.example/?fbclid=1")
    assert link_id("https://news.example/a") != link_id("https://news.example/A")
    assert link_id("ftp://news.example") is None
