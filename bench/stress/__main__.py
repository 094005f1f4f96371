"""`python -m bench.stress`: a long mix at a fixed rate, a spike, a viral post and a cold start."""

import argparse
import contextlib
import resource
import tempfile
from array import array
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from bench.network import SIZES, Network
from bench.processes import chirrup_server, run_chirrup
from bench.report import print_row
from bench.session import Session
from bench.stress.arrivals import Phase, run_phases
from bench.stress.traffic import Traffic, encoded
from bench.suites import Bench

_SHARE_OF_CAPACITY = 0.7
# A process is a little faster in its first minutes, and a shared machine's speed wanders.
_SAMPLES_BEFORE, _SAMPLES_AFTER = 7, 3
_AIM_MS = 20
_COLUMNS = (
    "Phase",
    "Due a second",
    "Served",
    "p50 ms",
    "p99 ms",
    "p99.9 ms",
    "Refused",
    "Not sent",
    "MB",
)


def main():
    options = _options()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with contextlib.ExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings, tokens, serving = _deployment(stack, folder, options)
        with serving() as target:
            session = Session(target, tokens, 0, options.seed)
            traffic = Traffic(session)
            mix = traffic.mix()
            session.once(list(islice(mix, options.sample)))
            sample = partial(_sample, session, mix, options.sample)
            rate = _capacity("before", sample, _SAMPLES_BEFORE) * _SHARE_OF_CAPACITY
            phase = partial(Phase, requests=encoded(target, mix))
            if options.minutes:
                _soak(target, phase, rate, options.minutes)
                _capacity("after", sample, _SAMPLES_AFTER)
            if "spike" in options.also:
                _spike(target, phase, rate)
        with serving() as session.target:
            if "cold" in options.also:
                _cold_start("A cold start", session.target, mix, rate)
            if "viral" in options.also:
                _viral_post(session, traffic, settings, rate)
        if "viral" in options.also and "cold" in options.also:
            with serving() as target:
                _cold_start("A cold start after that", target, mix, rate)
        run_chirrup(settings, "verify")
        print("\n`chirrup verify` finds no difference.")


def _deployment(stack, folder, options):
    if options.cluster:
        from bench.cluster.rig import loaded_rig

        rig = stack.enter_context(loaded_rig(folder, options.seed))
        return rig.settings, rig.tokens, rig.serving
    bench = Bench(None, folder, options)
    settings = bench.fresh_copy()
    return settings, bench.tokens, partial(chirrup_server, settings)


def _sample(session, mix, requests):
    return session.once(list(islice(mix, requests))).per_second


def _capacity(when, sample, count):
    rates = [sample() for _ in range(count)]
    capacity, each = np.median(rates), ", ".join(f"{rate:,.0f}" for rate in rates)
    print(f"\nCapacity {when} the long mix: {capacity:,.0f} requests a second, of {each}.")
    return capacity


def _soak(target, phase, rate, minutes):
    seconds = minutes * 60 / 4
    labels = ("First quarter", "Second", "Third", "Last")
    quarters = run_phases(target, [phase(label, rate, seconds) for label in labels])
    whole = phase("All", rate, 0, unsent=sum(each.unsent for each in quarters))
    whole.served = sum((each.served for each in quarters), array("f"))
    whole.refused = sum((each.refused for each in quarters), array("f"))
    whole.megabytes = max(each.megabytes for each in quarters)
    _print(f"{minutes:g} minutes at {_SHARE_OF_CAPACITY:.0%} of capacity", [*quarters, whole])
    by_minute = np.array_split(whole.served, max(1, round(minutes)))
    cuts = [np.percentile(minute, 99) for minute in by_minute]
    each, in_time = ", ".join(f"{cut:.0f}" for cut in cuts), sum(cut < _AIM_MS for cut in cuts)
    print(f"\np99 by minute: {each}. That is under {_AIM_MS} ms in {in_time} of {len(cuts)}.")


def _spike(target, phase, rate):
    for title, keeps_alive, usual in (
        ("A spike of ten times that", True, rate),
        ("A spike with a connection for each request", False, rate / 10),
    ):
        phases = [
            phase("Before", usual, 3),
            phase("Spike", usual * 10, 5),
            phase("The 3 s after", usual, 3),
            phase("Later", usual, 5),
        ]
        _print(title, run_phases(target, phases, keeps_alive))
        target.settled_cpu_seconds()


def _viral_post(session, traffic, settings, rate):
    author = session.tokens[0]
    names = session.random.sample(Network(0).accounts, min(20_000, int(rate * 5)))
    crowd = run_chirrup(settings, "token", *names).split()
    post_id = session.call(author, "statuses", "POST", status="Everyone will see this")["id"]
    requests = list(traffic.viral(post_id, crowd))
    result = session.once(requests)
    post = session.call(author, f"statuses/{post_id}")
    print(
        f"\nA viral post: {len(crowd):,} accounts made {result.per_second:,.0f} requests a second, "
        f"with p99 of {result.p99_ms:.0f} ms. It shows {post['favourites_count']:,} likes, "
        f"{post['reblogs_count']:,} boosts and {post['replies_count']:,} replies."
    )
    assert post["favourites_count"] == len(crowd)


def _cold_start(title, target, mix, rate):
    spans = (("First 2 s", 2), ("To 5 s", 3), ("To 10 s", 5), ("To 20 s", 10))
    phases = [Phase(label, rate, seconds, encoded(target, mix)) for label, seconds in spans]
    _print(f"{title}, ready in {target.start_seconds:.1f} s", run_phases(target, phases))


def _print(title, phases):
    print(f"\n### {title}\n")
    print_row(_COLUMNS)
    print_row(["---", *["--:"] * (len(_COLUMNS) - 1)])
    for each in phases:
        delays = [f"{cut:,.1f}" for cut in np.percentile(each.served or [np.nan], (50, 99, 99.9))]
        counts = (each.per_second, len(each.served), len(each.refused), each.unsent, each.megabytes)
        rate, served, *rest = (f"{count:,.0f}" for count in counts)
        print_row([each.label, rate, served, *delays, *rest])
    for each in phases:
        if each.failed:
            print(f"Failed in {each.label}: {dict(each.failed)}")


def _options():
    parser = argparse.ArgumentParser("python -m bench.stress", description=__doc__)
    add = parser.add_argument
    extras = ["spike", "viral", "cold"]
    add("--cluster", action="store_true", help="on PostgreSQL and Valkey")
    add("--minutes", type=float, default=20, help="of the long mix")
    add("--also", nargs="*", choices=extras, default=extras)
    add("--sample", type=int, default=200_000, help="the requests in each sample of capacity")
    add("--seed", type=int, default=1)
    add("--size", choices=SIZES, default="real", help="of the embedded network")
    add("--folder", type=Path, help="keep the loaded network here, and use it again")
    return parser.parse_args()


main()
