"""Puts e-mail in the outbox, in the transaction of what it tells of. A job sends it."""

from chirrup.actions.security.throttling import spend
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import limits
from chirrup.model.accounts import Standing
from chirrup.model.mail import Letter
from chirrup.model.security import Purpose
from chirrup.model.settings import Settings
from chirrup.store import outbox, security


async def notify(
    tx: Transaction, settings: Settings, account_id: int, subject: str, text: str
) -> None:
    """Does nothing where there is no mail server, or the account has no address."""
    if settings.smtp_url and (email := (await security.credentials(tx, account_id))[0]):
        await outbox.LETTERS.insert(tx, Letter(tx.new_id(), account_id, email, None, subject, text))


async def warn(tx: Transaction, settings: Settings, account_id: int, change: str) -> None:
    """Tells the owner of a change that a thief would also make."""
    text = (
        f"{change}.\n\nIf that was not you, reset your password at {settings.url}/reset "
        "or write to the server's admins."
    )
    await notify(tx, settings, account_id, change, text)


async def allow_link(core: Core, purpose: Purpose, email: str, asker: object) -> None:
    """Anyone can name an address, so nobody may flood one. Known and unknown ones count alike."""
    await spend(core, limits.MAIL_REQUEST, asker)
    await spend(core, limits.MAIL_TO_ADDRESS, (purpose.value, email))


async def ask_to_confirm(
    tx: Transaction, account_id: int, email: str, next_standing: Standing = Standing.ACTIVE
) -> None:
    await security.claim_email(tx, account_id, email, next_standing)
    await outbox.LETTERS.insert(tx, Letter(tx.new_id(), account_id, email, Purpose.CONFIRM))
