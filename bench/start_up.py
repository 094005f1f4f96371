"""`python -m bench.start_up`: how long `chirrup --help` takes. The aim is under 0.2 s."""

import resource
import statistics
import subprocess
import sys
import time

_RUNS = 15
_AIM_SECONDS = 0.2


def _measure(*arguments):
    """The medians of the time waited, and of the CPU time."""
    times = []
    for _ in range(_RUNS):
        started, cpu = time.perf_counter(), _children_cpu()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        times.append((time.perf_counter() - started, _children_cpu() - cpu))
    return [statistics.median(each) for each in zip(*times, strict=True)]


def _children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    for name, arguments in {
        "Python alone": ("-c", "pass"),
        "chirrup --help": ("-m", "chirrup", "--help"),
    }.items():
        waited, cpu = _measure(*arguments)
        print(f"{name}: {waited * 1000:.0f} ms, {cpu * 1000:.0f} ms of CPU")
    sys.exit(waited > _AIM_SECONDS)


main()
