"""`python -m bench.trends`: times the trends, and replays real events over ordinary posts."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from bench.trends import replay, speed
from chirrup.cli.wiring import deployed
from chirrup.model.settings import Settings


async def main(options):
    for name, run in (("speed", speed.run), ("replay", replay.run)):
        if options.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                async with deployed(Settings(data=Path(folder), link_cards=False)) as deployment:
                    await run(deployment.core, options)


parser = argparse.ArgumentParser("python -m bench.trends", description=__doc__)
parser.add_argument("only", nargs="?", choices=("speed", "replay"))
parser.add_argument("--rate", type=int, default=2000, help="ordinary posts an hour, in the replay")
parser.add_argument("--burst", type=int, default=10, help="posts on topic in 15 minutes")
parser.add_argument("--seed", type=int, default=1, help="chooses the ordinary posts and authors")
asyncio.run(main(parser.parse_args()))
