"""Noting and ending an account's logins."""

from chirrup.actions.security.oauth import note_revoked, revoke_tokens_of
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import NotFound
from chirrup.store import logins as store

# In this order, since each also names those that it descends from.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser/": "Samsung Internet",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "CrOS": "ChromeOS",
    "Macintosh": "macOS",
    "Linux": "Linux",
}


async def note_login(core: Core, account_id: int, token_id: int, agent: str, address: str) -> None:
    browser = next((name for mark, name in _BROWSERS.items() if mark in agent), "A browser")
    system = next((f" on {name}" for mark, name in _SYSTEMS.items() if mark in agent), "")

    async def work(tx: Transaction) -> None:
        await store.drop_ended_places(tx, account_id)
        await store.add_place(tx, account_id, token_id, browser + system, address)

    await core.write(account_id, work)


async def end_login(core: Core, account_id: int, token_id: int) -> None:
    async def work(tx: Transaction) -> None:
        if not (digests := await store.delete_token(tx, account_id, token_id)):
            raise NotFound
        note_revoked(tx, digests[0])
        await store.drop_ended_places(tx, account_id)

    await core.write(account_id, work)


async def end_other_logins(core: Core, account_id: int, keep: str) -> None:
    await core.write(account_id, lambda tx: revoke_tokens_of(tx, account_id, keep))
