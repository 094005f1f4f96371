"""One connection to PostgreSQL, and what its failures mean."""

import asyncio
import contextlib
import logging
import re
import time
from collections.abc import Mapping
from functools import cache, lru_cache

import asyncpg

from chirrup.backends.disk import CannotWrite
from chirrup.model.errors import Invalid, Unavailable

_CONNECT_SECONDS = 3
_REPEAT_SECONDS = 10  # how often the log tells of one failure
_AROUND_HOSTS = re.compile(r"(.*?//(?:[^/?]*@)?)([^/?]*)(.*)")
_SETTINGS = {
    "application_name": "chirrup",
    "default_transaction_isolation": "read committed",
    # A process that hangs in a transaction would hold back the log.
    "idle_in_transaction_session_timeout": "60s",
    "jit": "off",
    # Planning costs more than running most of these statements, and none needs a plan of its own.
    "plan_cache_mode": "force_generic_plan",
    "standard_conforming_strings": "on",
}

# The server is gone, going or overwhelmed. `OSError` covers timeouts.
LOST = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.ReadOnlySQLTransactionError,  # after a failover, the old primary
    asyncpg.InternalClientError,  # a farewell between two queries, or no host in the right role
)
_UNSTORABLE = (asyncpg.CharacterNotInRepertoireError, asyncpg.ProgramLimitExceededError)

log = logging.getLogger(__name__)


class Connection(asyncpg.Connection):
    can_finish = False  # whether the statements that end a write have been prepared
    server: object  # differs after a failover, whatever the address


async def connect(url: str, settings: Mapping[str, str] = {}) -> Connection:
    """Each host has its own time: the driver would spend it all on the first, if that hangs."""
    candidates = _candidates(url)
    for candidate in list(candidates):
        try:
            return await _connect(candidate, settings)
        except Unreachable as error:
            failure = error
            candidates.sort(key=candidate.__eq__)  # try it last from now on
    raise failure


@cache
def _candidates(url: str) -> list[str]:
    """A URL for each host that this one names."""
    start, hosts, rest = _AROUND_HOSTS.findall(url)[0]
    return [f"{start}{host}{rest}" for host in hosts.split(",")]


async def _connect(url: str, settings: Mapping[str, str]) -> Connection:
    try:
        async with asyncio.timeout(_CONNECT_SECONDS), contextlib.AsyncExitStack() as on_failure:
            connection = await asyncpg.connect(
                url,
                connection_class=Connection,
                server_settings={**_SETTINGS, **settings},
                statement_cache_size=500,
                max_cached_statement_lifetime=0,
            )
            on_failure.callback(connection.terminate)
            await connection.set_type_codec(
                "numeric", schema="pg_catalog", encoder=str, decoder=_number, format="text"
            )
            connection.server = await connection.fetchval("SELECT pg_postmaster_start_time()")
            on_failure.pop_all()
    except (*LOST, asyncpg.PostgresError, asyncpg.InterfaceError, ValueError) as error:
        raise Unreachable(error) from error
    return connection


class Unreachable(Unavailable):
    """Its cause may name hosts and users, so it is for the operator and not for the message."""

    def __init__(self, cause: BaseException) -> None:
        super().__init__("The database is not answering. Try again in a moment.")
        self.reason = str(cause) or type(cause).__name__
        _log_once(self.reason, time.monotonic() // _REPEAT_SECONDS)


@lru_cache(maxsize=16)
def _log_once(reason: str, period: float) -> None:
    log.info("PostgreSQL is not answering: %s", reason)


def explained(error: Exception, connection: Connection) -> Exception:
    """The refusal that an error of the driver amounts to, or the error itself."""
    if isinstance(error, _UNSTORABLE):
        return Invalid("The text holds a NUL character, or is too long to be stored")
    if isinstance(error, asyncpg.DiskFullError):
        return CannotWrite("the database's disk is full", "to PostgreSQL")
    if isinstance(error, LOST) or connection.is_closed():
        return Unreachable(error)
    return error


async def hang_up(connection: Connection) -> None:
    """Lets a query that timed out be cancelled first, if the server still listens."""
    with contextlib.suppress(Exception):
        async with asyncio.timeout(_CONNECT_SECONDS):
            await connection.close()
    connection.terminate()


def _number(text: str) -> int | float:
    """A sum of BIGINTs comes back as it does from SQLite."""
    return float(text) if "." in text else int(text)
