"""The embedded server's benchmarks. Each suite starts from a fresh copy of the network."""

import contextlib
import os
import shutil
import tempfile
from functools import cached_property
from pathlib import Path

from bench import core_requests, notification_requests, post_requests, social_requests
from bench.limits import limits
from bench.load import Request
from bench.network import CELEBRITY, OMNIVORE, SIZES
from bench.processes import chirrup_server, run_chirrup
from bench.ranking import ranking
from bench.report import print_row
from bench.rules import rules
from bench.search import indexing, search, slice_sizes
from bench.session import HOME, Session
from bench.streams import streams
from bench.web import web

_THRESHOLDS = {"Pull": 0, "Hybrid, at 200 followers": 200, "Push": 10**9}


class Bench:
    def __init__(self, report, folder, options):
        self.report = report
        self.options = options
        self.folder = folder
        self._loaded = folder / f"{options.size}-{options.seed}"
        self._tokens = self._loaded / "tokens.txt"
        if not self._tokens.exists():
            settings = {"data": self._loaded}
            self._loaded.mkdir(parents=True, exist_ok=True)
            seconds = self.network.load(settings, folder)
            print(f"Importing the follows took {seconds:.1f} s.")
            self._tokens.write_text(run_chirrup(settings, "token", *self.network.readers))

    @cached_property
    def network(self):
        return SIZES[self.options.size](self.options.seed)

    @property
    def tokens(self):
        return self._tokens.read_text().split()

    def fresh_copy(self):
        shutil.rmtree(self.folder / "run", ignore_errors=True)
        copy = shutil.copytree(self._loaded, self.folder / "run")
        os.sync()  # or the server's first checkpoint would pay for writing the copy
        return {"data": copy}

    @contextlib.contextmanager
    def session(self, settings, workers=1):
        options = self.options
        with chirrup_server(settings, workers) as target:
            target.settled_cpu_seconds()
            yield Session(target, self.tokens, options.seconds, options.seed)


def run_scenarios(report, session, scenarios, only):
    for scenario in scenarios:
        if not only or scenario.__name__ in only:
            for row in scenario(session):
                report.row(*row)


def core(bench):
    with bench.session(bench.fresh_copy()) as session:
        print(f"The server was ready in {session.target.start_seconds:.2f} s.")
        bench.report.heading("Common requests")
        run_scenarios(bench.report, session, core_requests.SCENARIOS, bench.options.only)


def _each_on_a_fresh_copy(bench, title, *modules):
    bench.report.heading(title)
    for module in modules:
        with bench.session(bench.fresh_copy()) as session:
            run_scenarios(bench.report, session, module.SCENARIOS, bench.options.only)


def social(bench):
    modules = (post_requests, social_requests, notification_requests)
    _each_on_a_fresh_copy(bench, "The rest of the API", *modules)


def fan_out(bench):
    """Posting comes after reading, so every reader has an inbox to deliver to."""
    names = ("first_home", "home", "mixed", "post")
    print("\n### Push, pull and hybrid, in bare HTTP\n")
    print_row(["Fan-out", "First home page", "Warm home page", "Home with 5% writes", "Post"])
    print_row(["---", *["--:"] * len(names)])
    for label, threshold in _THRESHOLDS.items():
        with bench.session(bench.fresh_copy() | {"celebrity_threshold": threshold}) as session:
            results = (row[1] for name in names for row in getattr(core_requests, name)(session))
            print_row([label, *map(bench.report.times_bare, results)])


def extremes(bench):
    settings, report = bench.fresh_copy(), bench.report
    bench.network.add_celebrity(settings, bench.folder)
    celebrity, omnivore = run_chirrup(settings, "token", CELEBRITY, OMNIVORE).split()
    for label, threshold in (
        ("default", {}),
        ("hybrid at 10,000", {"celebrity_threshold": 10_000}),
    ):
        with bench.session(settings | threshold) as session:
            report.heading(f"A million followers, and 5,000 follows ({label})")
            session.once(session.reads(HOME))
            count = session.seconds * 3000
            report.row("Home page, following 5,000", session.warm([Request(HOME, omnivore)]))
            report.row("Post by anyone", session.once(session.posts(count)), 10)
            posts = session.posts(count, [celebrity])
            report.row("Post to a million followers", session.once(posts), 10)
            report.row("Home page of one of them", session.warm(session.reads(HOME)), 4)


def two_workers(bench):
    with bench.session(bench.fresh_copy(), workers=2) as session:
        bench.report.heading("Two workers")
        scenarios = (core_requests.home, core_requests.like, core_requests.post)
        run_scenarios(bench.report, session, scenarios, bench.options.only)


def media(bench):
    from bench import media  # loads libvips and FFmpeg

    with tempfile.TemporaryDirectory() as scratch:
        media.photos(Path(scratch))
        media.videos(Path(scratch))
        with bench.session(bench.fresh_copy()) as session:
            media.home_beside_a_video(session, Path(scratch))


_ALL = (
    *(core, two_workers, web, social, ranking, streams, fan_out, extremes),
    *(media, search, indexing, slice_sizes, rules, limits),
)
SUITES = {suite.__name__: suite for suite in _ALL}
