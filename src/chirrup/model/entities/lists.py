"""Lists."""

from msgspec import Struct

from chirrup.model.lists import RepliesPolicy


class List(Struct):
    id: str
    title: str
    replies_policy: RepliesPolicy
    exclusive: bool
