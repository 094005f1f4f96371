import argparse
import asyncio
import tempfile
from pathlib import Path

import uvloop

from bench import cluster
from bench.cluster.fan_out import fan_out
from bench.cluster.latency import latency
from bench.cluster.pull import pull
from bench.cluster.requests import requests
from bench.cluster.rig import loaded_rig

# In this order, as the later ones add posts.
SUITES = {suite.__name__: suite for suite in (pull, requests, latency, fan_out)}


def run(rig, names, seed):
    for name, suite in SUITES.items():
        if name in names and asyncio.iscoroutine(running := suite(rig, seed)):
            uvloop.run(running)


def main():
    parser = argparse.ArgumentParser("python -m bench.cluster", description=cluster.__doc__)
    parser.add_argument("--only", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--seed", type=int, default=1, help="chooses the readers and the authors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, loaded_rig(Path(folder), options.seed) as rig:
        run(rig, options.only, options.seed)


if __name__ == "__main__":
    main()
