"""An invitation lets someone in without approval, even when registrations are closed."""

import msgspec

from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.model.settings import Settings

MAX_NOTE = 100
MAX_USES = 10_000
MAX_LIVE = 1000  # of one moderator or admin
MEMBERS_MAX_LIVE = 10
MEMBERS_MAX_USES = 5


class Invitation(msgspec.Struct, array_like=True):
    id: int
    account_id: int
    code: str
    note: str = ""
    most_uses: int | None = None
    expires_at: int | None = None
    uses: int = 0

    @property
    def is_live(self) -> bool:
        is_spent = self.most_uses is not None and self.uses >= self.most_uses
        return not is_spent and (self.expires_at is None or clock.now() < self.expires_at)

    def url(self, settings: Settings) -> str:
        return f"{settings.url}/signup?invite={self.code}"


def may_invite(settings: Settings, role: Role) -> bool:
    return role >= Role.MODERATOR or settings.members_invite
