"""A case gathers all that was raised about one post or profile, and what came of it."""

import hashlib
import math
from enum import IntEnum
from typing import Literal, NamedTuple, get_args

import msgspec

from chirrup.model.accounts import Account
from chirrup.model.posts import Post

SERVER = 0  # in place of a moderator's id: an automatic check, or the command line


Decision = Literal["keep", "label", "cover", "remove", "warn", "limit", "suspend"]
OutcomeName = Literal[
    "open", "cleared", "labelled", "removed", "sanctioned", "gone", "covered", "shelved", "lapsed"
]
OUTCOME_NAMES: tuple[OutcomeName, ...] = get_args(OutcomeName)


class Finding(NamedTuple):
    """What an automatic check has against a post or profile. Only staff see it."""

    source: str  # such as "rule:12" or "toxicity"; a case keeps each source's latest
    reason: str
    severity: float = 0.5  # from 0 to 1


class Outcome(IntEnum):
    """In the order of `OUTCOME_NAMES`. The schema's partial indexes name some by number."""

    OPEN = 0
    CLEARED = 1
    LABELLED = 2
    REMOVED = 3
    SANCTIONED = 4  # the account was acted on
    GONE = 5  # the post no longer exists
    COVERED = 6
    SHELVED = 7  # open again if the account's suspension ends
    LAPSED = 8  # only scores spoke against it, and nobody got to it


class Case(msgspec.Struct, array_like=True):
    id: int
    account_id: int
    post_id: int = 0  # 0: the profile
    outcome: Outcome = Outcome.OPEN
    severity: float = 0.0
    reach: int = 0
    priority: float = 0.0
    opened_at: int = 0
    decided_at: int = 0
    decided_by: int = SERVER
    judged: str = ""  # the fingerprint of the content that a moderator last decided on
    strike_id: int = 0  # what the decision gave
    was_held: bool = False  # until the decision

    @property
    def is_decided(self) -> bool:
        return self.outcome not in (Outcome.OPEN, Outcome.SHELVED)


class Flag(msgspec.Struct, array_like=True):
    account_id: int
    case_id: int
    source: str
    reason: str
    severity: float
    excerpt: str  # the words at that time, which an edit cannot hide; dropped with the decision
    created_at: int
    report_id: int = 0


def severity_of(severities: list[float]) -> float:
    """Each further flag closes part of the gap to 1, as independent evidence would."""
    return 1 - math.prod(1 - each for each in severities)


def priority_of(severity: float, reach: int) -> float:
    """A thousand times the reach weighs as much as twice the severity."""
    return severity * (1 + math.log10(1 + reach) / 3)


def words_of(subject: Post | Account) -> str:
    if isinstance(subject, Account):
        parts = [subject.display_name, subject.note, *map(": ".join, subject.fields)]
    else:
        parts = [subject.warning, subject.text, *(subject.poll.options if subject.poll else ())]
        parts += [each.description for each in subject.attachments]
    return "\n".join(filter(None, parts))


def fingerprint(subject: Post | Account) -> str:
    files = subject.media_ids if isinstance(subject, Post) else (subject.avatar, subject.header)
    content = msgspec.json.encode((words_of(subject), files))
    return hashlib.blake2b(content, digest_size=12).hexdigest()


def version_of(case: Case, subject: Post | Account | None) -> str:
    """Changes with an edit or a decision, so that nobody decides on what they have not seen."""
    return f"{case.decided_at}-{fingerprint(subject) if subject else ''}"
