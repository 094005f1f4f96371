"""Events about accounts and the relations between them."""

from chirrup.model.accounts import Standing
from chirrup.model.events.base import Event
from chirrup.model.relations import Tie


class SignedUp(Event):
    account_id: int


class ProfileChanged(Event):
    account_id: int


class AccountDeleted(Event):
    is_live = True

    account_id: int


class StandingChanged(Event):
    """The account was suspended, or restored."""

    is_live = True

    account_id: int
    standing: Standing


class TokenRevoked(Event):
    is_live = True

    digest: str


class Related(Event):
    is_live = True

    kind: Tie
    account_id: int
    target_id: int


class Unrelated(Event):
    is_live = True

    kind: Tie
    account_id: int
    target_id: int
    relation_id: int = 0  # tells when it began


class FiltersChanged(Event):
    is_live = True

    account_id: int


class SourcesChanged(Event):
    """The account's lists or followed tags changed."""

    is_live = True

    account_id: int
