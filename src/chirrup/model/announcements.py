"""What the admins tell everyone."""

from msgspec import Struct

MAX_ANNOUNCEMENT = 5000
MAX_REACTION_KINDS = 8


class Announcement(Struct, array_like=True):
    id: int
    text: str
    mentions: tuple[tuple[int, str], ...] = ()
    ends_at: int | None = None

    def is_current(self, now: int) -> bool:
        return self.ends_at is None or now < self.ends_at
