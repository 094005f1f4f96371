"""`python -m bench`: drives the real server, and prints what each request costs it."""

import argparse
import contextlib
import shutil
import tempfile
from pathlib import Path

from bench import core_requests, suites
from bench.processes import Target, bare_server
from bench.report import Report
from bench.session import Session


def main():
    options = _options()
    with contextlib.ExitStack() as stack:
        report = Report(stack.enter_context(bare_server()))
        if options.url:
            _measure_peer(report, options)
        else:
            folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            bench = suites.Bench(report, folder, options)
            stack.callback(shutil.rmtree, folder / "run", ignore_errors=True)
            for name in options.suites or suites.SUITES:
                suites.SUITES[name](bench)
        report.close()


def _measure_peer(report, options):
    tokens = options.tokens.read_text().split()
    target = Target(options.url.rstrip("/"), options.pid)
    session = Session(target, tokens, options.seconds, options.seed, options.visibility)
    report.heading(options.url)
    suites.run_scenarios(report, session, core_requests.SCENARIOS, options.only)


def _options():
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    add = parser.add_argument
    add(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"any of {', '.join(suites.SUITES)}; default: all",
    )
    add("--only", nargs="+", metavar="SCENARIO", help="run just these, such as home or like")
    add("--seconds", type=int, default=3, help="about how long each scenario runs")
    add("--seed", type=int, default=1, help="chooses the readers, the authors and the text")
    add("--folder", type=Path, help="keep the loaded network here, and use it again")
    add("--url", help="measure this Mastodon-API server, on loopback, in place of Chirrup")
    add("--tokens", type=Path, help="with --url: a file of readers' tokens, one a line")
    add("--pid", type=int, nargs="+", default=[], help="with --url: the processes whose CPU counts")
    add("--visibility", default="public", help="of the posts made")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(suites.SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    if options.url and not options.tokens:
        parser.error("--url needs --tokens")
    return options


main()
