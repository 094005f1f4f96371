import pytest

from bench.services.valkey import Valkey
from chirrup.model import limits
from chirrup.model.limits import Throttled
from tests.support.server import Server


async def test_limits_hold_in_each_process_while_valkey_is_down(new_cluster_store):
    with Valkey() as valkey:
        settings = new_cluster_store() | {"valkey_url": valkey.url, "rate_limit_scale": 0.01}
        server = await Server(**settings).start()
        ada, table = await server.person("ada"), server.core.buckets
        for _ in range(4):
            await ada.get("timelines/home")
        await table.settle()
        valkey.kill()

        answers = []
        for _ in range(6):
            answers.append((await ada.call("GET", "timelines/home")).status_code)
            await table.settle()
        assert answers == [200] * 5 + [429]
        await table.take_exactly(guesses := table.bucket(limits.LOGIN, "ada"))
        with pytest.raises(Throttled):
            await table.take_exactly(guesses)
        await server.stop()
