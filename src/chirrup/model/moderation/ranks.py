"""Whom staff may act on."""

from chirrup.model.accounts import Role
from chirrup.model.errors import Forbidden
from chirrup.model.viewer import Viewer


def check_staff(viewer: Viewer, least: Role = Role.MODERATOR) -> None:
    if viewer.role < least:
        who = "admins" if least == Role.ADMIN else "moderators and admins"
        raise Forbidden(f"Only {who} can do this")


def check_outranks(role: Role, target: Role) -> None:
    if role <= target:
        raise Forbidden("You cannot act on an account whose role is as high as yours")


def highest_overseen(role: Role) -> Role:
    """Whose cases, reports and appeals this role sees. Nobody is above admins, so they see all."""
    return Role.ADMIN if role == Role.ADMIN else Role.MEMBER
