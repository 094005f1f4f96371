"""Keyword filters. The server says which of them a post matches; the app hides or warns."""

from typing import Literal

import msgspec

from chirrup.model.posts import PostView

FilterContext = Literal["home", "notifications", "public", "thread", "account"]


class Filters(msgspec.Struct, array_like=True, dict=True):
    """One reader's filters."""

    def results(self, post: PostView) -> bytes:
        """The JSON array for a status's `filtered`."""
        return b"[]"
