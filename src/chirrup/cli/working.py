"""Runs a worker process of a cluster."""

import asyncio
import gc
import signal

import prometheus_client
import uvloop

from chirrup.cli.database import is_cluster
from chirrup.cli.logs import announce, start_logging
from chirrup.cli.media import media_advice
from chirrup.cli.search_index import search_advice
from chirrup.cli.wiring import deployed
from chirrup.model.errors import Invalid
from chirrup.model.settings import Settings, mistyped_variables
from chirrup.worker.runner import repeating, reporting
from chirrup.worker.vitals import recording

_QUERY_SECONDS = 300  # jobs run long queries, but a database that hangs must not be waited for


def work(settings: Settings, host: str, port: int | None) -> None:
    start_logging(settings)
    if not is_cluster(settings):
        raise Invalid(
            "Workers belong to a cluster: set CHIRRUP_DATABASE_URL and CHIRRUP_VALKEY_URL. "
            "Embedded, `chirrup serve` runs the consumers itself."
        )
    advice = media_advice(settings) + search_advice(settings) + mistyped_variables()
    uvloop.run(_work_until_stopped(settings, host, port, advice))


async def _work_until_stopped(
    settings: Settings, host: str, port: int | None, advice: list[str]
) -> None:
    async with deployed(settings) as deployment:
        stopped = asyncio.Event()
        for number in signal.SIGTERM, signal.SIGINT:
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        deployment.core.db.limit_queries(_QUERY_SECONDS)
        if port:
            prometheus_client.start_http_server(port, host)
        steps = [*deployment.worker.steps(), *deployment.serving_steps, reporting(deployment.core)]
        steps.append(recording(deployment.core))
        async with repeating(steps):
            gc.freeze()
            names = ", ".join(consumer.name for consumer in deployment.worker.consumers)
            announce(f"This worker is running: {names}", *advice)
            await stopped.wait()
    announce("This worker has stopped")
