"""What guards an account besides its password."""

from enum import IntEnum

import msgspec

from chirrup.model.clock import DAY, HOUR, MINUTE


class Purpose(IntEnum):
    RESET = 0  # mailed: sets a new password
    CONFIRM = 1  # mailed: proves an address
    SECOND_STEP = 2  # the password was right, and a code is still owed
    BROWSER = 3  # has logged in before, so strangers' failures do not count against it


LIFETIMES = {
    Purpose.RESET: HOUR,
    Purpose.CONFIRM: 2 * DAY,
    Purpose.SECOND_STEP: 10 * MINUTE,
    Purpose.BROWSER: 365 * DAY,
}


class Pass(msgspec.Struct, array_like=True):
    """A random key, kept as a digest, that is good for one purpose and for a while."""

    digest: str
    account_id: int
    purpose: Purpose
    expires_at: int
    email: str | None = None  # where it was mailed


class SecondFactor(msgspec.Struct, array_like=True):
    account_id: int
    secret: str
    is_on: bool = False  # not until its owner has typed a code from it
    last_step: int = 0  # of the last code accepted
