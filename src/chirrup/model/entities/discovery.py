"""What search and suggestions answer with."""

from typing import Literal

from msgspec import Struct

from chirrup.model.entities.accounts import Account
from chirrup.model.entities.statuses import Status
from chirrup.model.entities.tags import Tag

SuggestionSource = Literal["friends_of_friends", "most_followed"]


class Search(Struct):
    accounts: list[Account]
    statuses: list[Status]
    hashtags: list[Tag]


class Suggestion(Struct):
    source: Literal["global"]  # all that older apps know
    sources: list[SuggestionSource]
    account: Account


class FamiliarFollowers(Struct):
    id: str
    accounts: list[Account]
