"""Events about notifications, for open streams."""

from chirrup.model.events.base import Event


class Notified(Event):
    """New notifications: the account and the id of each, in two lists of one length."""

    is_live = True

    account_ids: list[int]
    ids: list[int]


class RequestsAccepted(Event):
    is_live = True

    account_id: int
