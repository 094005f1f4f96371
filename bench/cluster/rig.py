"""The benchmark's network on real PostgreSQL and Valkey servers."""

import asyncio
import contextlib
import random
import subprocess
import time
from datetime import UTC, datetime

from bench.network import Network, real_texts
from bench.processes import CHIRRUP, Target, chirrup_server, environment, free_port, run_chirrup
from bench.services.postgres import Postgres
from bench.services.valkey import Valkey
from chirrup.cli.wiring import deployed
from chirrup.model.ids import MAX_ID
from chirrup.model.settings import Settings
from chirrup.model.viewer import Authors

RECENT_HOURS = 6
_POSTS_A_DAY = 2  # by each account, on average, in the recent hours


class Rig:
    def __init__(self, settings, tokens, postgres_pid, valkey_pid):
        self.settings = settings | {"link_cards": False}  # real texts' links are never fetched
        self.tokens = tokens
        self.postgres = Target(None, [postgres_pid])
        self.valkey = Target(None, [valkey_pid])

    @contextlib.asynccontextmanager
    async def deployed(self, **settings):
        """A core in this process, once its caches are in use."""
        async with deployed(Settings(**self.settings | settings)) as deployment:
            core, nobody = deployment.core, Authors([0])
            while (await core.activity.heads(nobody, pulled_only=False))[0] == MAX_ID:
                await asyncio.sleep(0.1)
                await core.freshness.before_read()
            yield deployment

    def cpu_seconds(self):
        """Of this process, Valkey and PostgreSQL."""
        return time.process_time(), self.valkey.cpu_seconds(), self.postgres.cpu_seconds()

    @contextlib.contextmanager
    def serving(self, **settings):
        """A web process and a worker. The target's CPU is theirs, Valkey's and PostgreSQL's."""
        settings = self.settings | settings
        command = [*CHIRRUP, "worker", "--port", str(free_port())]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=environment(settings), **quiet) as worker:
            try:
                with chirrup_server(settings) as target:
                    target.pids += [worker.pid, *self.postgres.pids, *self.valkey.pids]
                    time.sleep(1)
                    target.settled_cpu_seconds()
                    yield target
            finally:
                worker.terminate()


@contextlib.contextmanager
def loaded_rig(folder, seed):
    with Postgres(shared_buffers="512MB") as postgres, Valkey() as valkey:
        settings = {
            "data": folder,
            "url": "https://chirrup.example",
            "database_url": postgres.create_database("bench"),
            "valkey_url": valkey.url,
        }
        network = Network(seed)
        network.load(settings, folder)
        run_chirrup(settings, "import", "network", "--posts", _recent_posts(network, folder, seed))
        postgres.sql("VACUUM ANALYZE", "bench")
        postgres.sql("CHECKPOINT")
        tokens = run_chirrup(settings, "token", *network.readers).split()
        yield Rig(settings, tokens, postgres.process.pid, valkey.process.pid)


def _recent_posts(network, folder, seed):
    """The network's own posts are spread over a month, which leaves the newest slices empty."""
    chance, texts, now = random.Random(seed), real_texts(), time.time()
    count = len(network.accounts) * _POSTS_A_DAY * RECENT_HOURS // 24
    lines = ["id\tauthor\tcreated_at\ttext"]
    for id in range(count):
        moment = datetime.fromtimestamp(now - chance.uniform(0, RECENT_HOURS * 3600), UTC)
        author = chance.choice(network.accounts)
        lines.append(f"r{id}\t{author}\t{moment.isoformat()}\t{chance.choice(texts)}")
    path = folder / "recent.tsv"
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return path
