"""Fuzzes each parser in turn: first with long repeats, then guided by coverage."""

import argparse
import gc
import itertools
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import traceback
import types
from pathlib import Path

import atheris

from tests.fuzz.targets import TARGETS, spliced

REPEATED_BYTES = 24_000
MOST_MEMORY = 2**30
PACKAGES = "model archives search moderation media api.body api.params reads.ranked cli.backups"
WATCHED = ("zipfile", "tarfile", *(f"chirrup.{name}" for name in PACKAGES.split()))


def seconds_of(target, seed, place, piece, size):
    data = spliced(seed, [(place, 0, piece * (size // len(piece)))])
    start = time.process_time()
    target.run(data)
    return time.process_time() - start


def try_repeats(target, seconds):
    """Four times the input should take four times as long, and not sixteen."""
    chance, faults, end = random.Random(0), {}, time.process_time() + seconds
    for count, piece in enumerate(itertools.cycle(target.pieces)):
        if time.process_time() > end:
            break
        if count >= len(target.pieces) and chance.random() < 0.5:
            piece += chance.choice(target.pieces)
        seed = chance.choice(target.seeds)
        case = seed, chance.randint(0, len(seed)), piece
        try:
            short = seconds_of(target, *case, REPEATED_BYTES)
            if (
                short > 0.01
                and (long := seconds_of(target, *case, 4 * REPEATED_BYTES)) > 10 * short
            ):
                faults[piece] = f"{short:.2f} s, then {long:.2f} s", case
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            faults[where.filename, where.lineno] = f"{error!r:.100} in {where.name}", case
    for fault, (seed, place, piece) in faults.values():
        print(f"FAULT {fault}: {piece!r} repeated after {seed[:place][-40:]!r}")
    print(f"{count} repeats", flush=True)
    return not faults


def instrument():
    """Only what parses: all that is loaded would take longer than the fuzzing."""
    for each in gc.get_objects():
        if type(each) is types.FunctionType and (each.__module__ or "").startswith(WATCHED):
            atheris.instrument_func(each)


def fuzz(name, seconds):
    """Never returns. An input that fails is kept in the temporary folder."""
    target = TARGETS[name]
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
    for number, seed in enumerate(target.seeds):
        (folder / str(number)).write_bytes(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in piece) for piece in target.pieces)
    (folder / "pieces").write_text("".join(f'"{word}"\n' for word in words))
    options = {
        "dict": folder / "pieces",
        "artifact_prefix": f"{folder}/",
        "max_total_time": max(1, seconds),
        "rss_limit_mb": MOST_MEMORY >> 20,
        "timeout": 20,
        "verbosity": 0,
        "print_final_stats": 1,
    }
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([name, *flags, str(folder)], target.run)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--repeats", type=int, default=5, help="seconds of these for each")
    parser.add_argument("--seconds", type=int, default=30, help="of guided fuzzing for each")
    options = parser.parse_args()
    names, failed = options.names or list(TARGETS), set()
    resource.setrlimit(resource.RLIMIT_DATA, (2 * MOST_MEMORY, 2 * MOST_MEMORY))
    for name in names if options.repeats else ():
        print(f"== {name}", flush=True)
        if not try_repeats(TARGETS[name], options.repeats):
            failed.add(name)
    if options.seconds:
        instrument()
        for name in names:
            print(f"== {name}", flush=True)
            forking = multiprocessing.get_context("fork")
            child = forking.Process(target=fuzz, args=(name, options.seconds))
            child.start()
            child.join()
            if child.exitcode:
                failed.add(name)
    sys.exit(f"Failed: {', '.join(sorted(failed))}" if failed else 0)


main()
