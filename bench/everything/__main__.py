"""Times every route, page, consumer, job and command, on networks of three sizes."""

import argparse
import contextlib
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil
import uvloop

from bench.everything.commands import all_commands, measure_commands
from bench.everything.table import print_tables
from bench.everything.visits import Visits
from bench.load import Request, drive
from bench.network import SIZES
from bench.processes import bare_server
from bench.suites import Bench
from chirrup.api.routing import all_routes
from chirrup.derived.registry import CONSUMERS
from chirrup.model.packages import import_all
from chirrup.web.routing import all_pages


def main():
    options = _options()
    costs, units = {}, {}
    with contextlib.ExitStack() as stack:
        bare, _ = stack.enter_context(bare_server())
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for size in options.sizes:
            data = _network(folder, size, options.seed)
            unit = drive(bare, [Request("/")], seconds=1).cpu_us
            with ProcessPoolExecutor(1, get_context("fork")) as process:  # so all start alike
                costs[size], rests = process.submit(visit, data, options).result()
            units[size] = (unit + drive(bare, [Request("/")], seconds=1).cpu_us) / 2
            if not options.no_commands:
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    costs[size] |= measure_commands(data, Path(scratch), with_whole=options.whole)
            print(f"Measured {data.name}, where bare HTTP cost {units[size]:.1f} µs.", flush=True)
    print_tables(costs, units, rests, options.rows)
    _print_missing(costs, rests)


def visit(data, options):
    found = uvloop.run(Visits(data, options.seed).measure(with_walks=options.whole))
    memory = psutil.Process().memory_info()
    print(f"After the visits the process held {(memory.rss - memory.shared) / 1e6:.0f} MB.")
    return found


def _network(folder, size, seed):
    """One that is there is used again, whatever its seed."""
    if not (loaded := sorted(folder.glob(f"{size}-*/tokens.txt"))):
        Bench(None, folder, argparse.Namespace(size=size, seed=seed))
        return folder / f"{size}-{seed}"
    return loaded[0].parent


def _print_missing(costs, jobs):
    import_all("chirrup.derived")
    names = [door.name for door in (*all_routes(), *all_pages())]
    names += [*(f"consumer {each.name}" for each in CONSUMERS), *jobs, *all_commands()]
    missing = [name for name in names if any(name not in each for each in costs.values())]
    print(f"\n### NOT MEASURED: {len(missing)} of {len(names)}\n")
    print("\n".join(f"- `{name}`" for name in missing))


def _options():
    parser = argparse.ArgumentParser("python -m bench.everything", description=__doc__)
    add = parser.add_argument
    add("--sizes", nargs="+", choices=SIZES, default=list(SIZES), help="growth is of the last two")
    add("--seed", type=int, default=1, help="chooses new networks, the follows and the words")
    add("--folder", type=Path, help="keep the networks here. The visits write to them")
    add("--whole", action="store_true", help="also the jobs and commands that read all the data")
    add("--no-commands", action="store_true", help="only what a server does")
    add("--rows", type=int, help="print only the worst of each table")
    return parser.parse_args()


main()
