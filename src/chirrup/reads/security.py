"""An account's safeguards and logins, as its owner sees them."""

from typing import NamedTuple

from chirrup.core import Core
from chirrup.model.errors import NotFound
from chirrup.model.ids import time_of
from chirrup.model.oauth import App, Token
from chirrup.reads.oauth import APPS
from chirrup.store import accounts, logins, security

MOST_LOGINS = 500  # listed; logging out of all the others ends those beyond, too


class Safeguards(NamedTuple):
    email: str | None
    unconfirmed_email: str | None
    second_factor: bool
    recovery_codes_left: int


class Login(NamedTuple):
    token: Token
    app: App | None
    browser: str | None = None
    address: str | None = None

    @property
    def name(self) -> str:
        return self.app.name if self.app else "Command line"

    @property
    def created_at(self) -> int:
        return time_of(self.token.id)


async def safeguards_of(core: Core, account_id: int) -> Safeguards:
    email, _ = await security.credentials(core.db, account_id)
    claim = await security.unconfirmed_email(core.db, account_id)
    factor = await security.second_factor(core.db, account_id)
    codes = await security.count_recovery_codes(core.db, account_id)
    return Safeguards(email, claim[0] if claim else None, bool(factor and factor.is_on), codes)


async def pending_secret(core: Core, account_id: int) -> str | None:
    factor = await security.second_factor(core.db, account_id)
    return factor.secret if factor and not factor.is_on else None


async def username_of(core: Core, account_id: int) -> str:
    """Of an account of any standing."""
    for account in await accounts.by_ids(core.db, [account_id]):
        return account.username
    raise NotFound


async def logins_of(core: Core, account_id: int) -> list[Login]:
    """Newest first."""
    tokens = await logins.newest_tokens(core.db, account_id, MOST_LOGINS)
    apps = await core.load(APPS, {token.app_id for token in tokens if token.app_id})
    places = await logins.places(core.db, account_id)
    return [Login(each, apps.get(each.app_id or 0), *places.get(each.id, ())) for each in tokens]
