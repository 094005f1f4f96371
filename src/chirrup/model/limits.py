"""How often anyone may do what. Each limit is a token bucket that refills evenly."""

from typing import NamedTuple

from chirrup.model import clock
from chirrup.model.clock import HOUR, MINUTE, SECOND
from chirrup.model.errors import Refusal


class Limit(NamedTuple):
    name: str  # completes "Too many …"
    size: int  # what a full bucket holds
    period: int  # the milliseconds in which an empty one fills
    by_address: bool = False  # even for a member


TOKEN = Limit("requests", 900, 5 * MINUTE)
ACCOUNT = Limit("requests from this account", 1800, 5 * MINUTE)
ADDRESS = Limit("requests from this address", 900, 5 * MINUTE, by_address=True)

POSTING = Limit("posts", 300, HOUR)
UPLOAD = Limit("uploads", 60, 30 * MINUTE)
SIGN_UP = Limit("sign-ups from this address", 15, HOUR, by_address=True)
NEW_APP = Limit("new applications from this address", 30, 10 * MINUTE, by_address=True)

# Only failures count towards these.
LOGIN_FROM_ADDRESS = Limit("failed logins from this address", 30, 5 * MINUTE)
LOGIN = Limit("failed logins", 10, 15 * MINUTE)
LOGIN_FROM_ANYWHERE = Limit("failed logins to this account", 100, HOUR)
LOGIN_UNDER_ATTACK = Limit("failed logins to this account from this network", 3, HOUR)
SECOND_FACTOR = Limit("wrong codes", 10, HOUR)
PASSWORD_CHECK = Limit("wrong passwords", 10, 15 * MINUTE)

MAIL_REQUEST = Limit("requests for e-mail", 10, HOUR)
MAIL_TO_ADDRESS = Limit("e-mails to this address", 5, HOUR)

STREAMS_OF_ADDRESS = 1000  # open at once, in one process

LIMIT_HEADER = "x-ratelimit-limit"
REMAINING_HEADER = "x-ratelimit-remaining"
RESET_HEADER = "x-ratelimit-reset"


class Throttled(Refusal):
    status = 429

    def __init__(self, what: str, size: int, wait: float) -> None:
        seconds = int(wait // SECOND) + 1
        span = f"{-(-seconds // 60)} minutes" if seconds > 90 else f"{seconds} seconds"
        super().__init__(f"Too many {what}. Try again in {span if seconds > 1 else 'a second'}.")
        self.headers = {
            "retry-after": str(seconds),
            LIMIT_HEADER: str(size),
            REMAINING_HEADER: "0",
            # Apps sleep until then, so it is when the next request will pass.
            RESET_HEADER: clock.iso(clock.now() + seconds * SECOND),
        }
