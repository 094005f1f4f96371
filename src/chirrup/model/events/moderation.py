"""Events about what moderators did."""

from chirrup.model.events.base import Event
from chirrup.model.events.posts import Deleted


class Withheld(Event):
    """A post that others could see was held or removed, or a held one was removed."""

    is_live = True

    id: int  # a post can come and go many times
    was: Deleted


class Reinstated(Event):
    """A held or removed post reaches those whom its author meant it for."""

    is_live = True

    id: int
    post_id: int
    account_id: int


class Struck(Event):
    account_id: int
    strike_id: int


class Reported(Event):
    reporter_id: int
    report_id: int
    account_id: int


class AppealDecided(Event):
    account_id: int
    strike_id: int


class Approved(Event):
    """A sign-up was let in."""

    account_id: int
