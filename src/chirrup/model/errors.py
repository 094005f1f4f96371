"""Refusals: failures whose message is meant for the person who asked."""


class Refusal(Exception):
    status = 400


class Malformed(Refusal):
    """The request could not be read."""


class Unauthorized(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    """Missing or hidden. The two answer alike, so that a refusal reveals nothing."""

    status = 404

    def __init__(self, message: str = "Record not found") -> None:
        super().__init__(message)


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Invalid(Refusal):
    """The request was read, and asks for something that the rules do not allow."""

    status = 422


class InvalidRecord(Invalid):
    """Answered as "Record invalid", with its own message as the details."""


class Unavailable(Refusal):
    """A part of the server is down or busy. The same request may work later."""

    status = 503
