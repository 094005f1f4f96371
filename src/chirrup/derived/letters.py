"""The e-mail that tells of a moderator's decision. Its reader may be unable to log in."""

from collections.abc import Sequence

from chirrup.actions.mail import notify
from chirrup.backends.database import Transaction
from chirrup.model.events.moderation import AppealDecided, Approved, Struck
from chirrup.model.moderation.strikes import HEADLINES
from chirrup.model.settings import Settings
from chirrup.store.moderation import strikes

Decided = Approved | Struck | AppealDecided


async def write_letters(tx: Transaction, settings: Settings, events: Sequence[Decided]) -> None:
    ids = [event.strike_id for event in events if not isinstance(event, Approved)]
    given = {strike.id: strike for strike in await strikes.by_ids(tx, ids)}
    standing = f"{settings.url}/settings/standing"
    for event in events:
        if isinstance(event, Approved):
            subject, text = "Your account is approved", f"Log in at {settings.url}/login"
        elif not (strike := given.get(event.strike_id)):
            continue
        elif isinstance(event, AppealDecided):
            subject, text = f"Your appeal was {strike.appeal.name.lower()}", f"See {standing}"
        elif strike.undone_at:
            continue
        else:
            subject = HEADLINES[strike.action]
            text = f"{strike.text}\n\nRead more, or appeal, at {standing}".strip()
        await notify(tx, settings, event.account_id, subject, f"{subject}.\n\n{text}")
