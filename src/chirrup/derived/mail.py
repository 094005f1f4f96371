"""Sends the outbox. Whether an address has an account is decided here, out of the asker's sight."""

import logging

from chirrup.actions.security.passes import issue_pass
from chirrup.backends.database import Transaction
from chirrup.backends.smtp import Undeliverable, send_mail
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.mail import Letter
from chirrup.model.security import Purpose
from chirrup.model.settings import Settings
from chirrup.store import accounts, outbox, security

MOST_ATTEMPTS = 10  # each waits twice as long as the last: 8.5 hours in all
_FIRST_WAIT = clock.MINUTE  # longer than an attempt can take, so it also serves as the claim
_BATCH = 50

_RESET = """\
Someone asked for a new password for @{name} on {domain}. Choose one here, within an hour:

{url}/reset/{key}

If that was not you, do nothing. Your password stays as it is."""
_CONFIRM = """\
Confirm that this address belongs to @{name} on {domain}, within two days:

{url}/confirm/{key}

If that account is not yours, do nothing."""
_TAKEN = """\
Someone gave this address for an account on {domain}, but it already belongs to @{name}.

If that was you, log in at {url}/login or choose a new password at {url}/reset

If not, do nothing. Your account stays as it is."""

log = logging.getLogger(__name__)


@job(every_seconds=1, everywhere=True)
async def send_outbox(core: Core) -> None:
    if core.settings.smtp_url:
        for letter in await outbox.due(core.db, clock.now(), _BATCH):
            await _attempt(core, letter)


async def _attempt(core: Core, letter: Letter) -> None:
    async def begin(tx: Transaction) -> tuple[str, str] | None:
        if not await outbox.claim(tx, letter, clock.now() + (_FIRST_WAIT << letter.attempts)):
            return None
        if not (written := await _written(tx, core.settings, letter)):
            await outbox.delete(tx, letter.id)
        return written

    if not (written := await core.write(0, begin)):
        return
    try:
        await send_mail(core.settings, letter.recipient, *written)
    except Unavailable as error:
        if letter.attempts + 1 < MOST_ATTEMPTS and not isinstance(error, Undeliverable):
            log.warning("An e-mail will be tried again. %s", error)
            return
        log.error("An e-mail was given up. %s", error)
    await core.write(0, lambda tx: outbox.delete(tx, letter.id))


async def _written(tx: Transaction, settings: Settings, letter: Letter) -> tuple[str, str] | None:
    """The subject and text, or None if there is nothing to say."""
    if letter.purpose is None:
        return letter.subject, f"{letter.text}\n\n{settings.title}, {settings.url}"

    async def fill(text: str, account_id: int, purpose: Purpose | None) -> str:
        [account] = await accounts.by_ids(tx, [account_id])
        key = "" if purpose is None else await issue_pass(tx, account_id, purpose, letter.recipient)
        return text.format(name=account.username, domain=settings.domain, url=settings.url, key=key)

    owner = await security.owner_of_email(tx, letter.recipient)
    if letter.purpose == Purpose.RESET:
        return ("Reset your password", await fill(_RESET, owner, Purpose.RESET)) if owner else None
    claim = await security.unconfirmed_email(tx, letter.account_id)
    if not claim or claim[0] != letter.recipient:
        return None
    if owner and owner != letter.account_id:
        return "You already have an account", await fill(_TAKEN, owner, None)
    return "Confirm your e-mail address", await fill(_CONFIRM, letter.account_id, Purpose.CONFIRM)
