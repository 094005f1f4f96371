"""`python -m bench`: drives the real server, and prints what each request costs it."""

import argparse
import contextlib
import shutil
import tempfile
from pathlib import Path

from bench import suites
from bench.network import SIZES
from bench.processes import bare_server
from bench.report import Report


def main():
    options = _options()
    with contextlib.ExitStack() as stack:
        report = Report(stack.enter_context(bare_server()))
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench = suites.Bench(report, folder, options)
        stack.callback(shutil.rmtree, folder / "run", ignore_errors=True)
        for name in options.suites or suites.SUITES:
            suites.SUITES[name](bench)
        report.close()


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
    add("--size", choices=SIZES, default="real", help="of the network")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(suites.SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    return options


main()
