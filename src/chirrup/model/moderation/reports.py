"""What members report."""

from typing import Literal

import msgspec

from chirrup.model.moderation.cases import Finding

Category = Literal["spam", "legal", "violation", "other"]

MAX_COMMENT = 1000
MAX_POSTS = 50
MAX_OPEN = 100  # by one reporter

_SEVERITIES: dict[Category, float] = {"legal": 0.6, "violation": 0.45, "spam": 0.3, "other": 0.3}


class Report(msgspec.Struct, array_like=True):
    id: int
    account_id: int
    reporter_id: int
    category: Category
    comment: str
    updated_at: int
    post_ids: tuple[int, ...] = ()
    rule_ids: tuple[int, ...] = ()
    assigned_to: int | None = None
    resolved_at: int | None = None
    resolved_by: int | None = None

    @property
    def subjects(self) -> tuple[int, ...]:
        """The `post_id` of each of its cases."""
        return self.post_ids or (0,)

    @property
    def finding(self) -> Finding:
        """The reporter is the source, so that one person counts once however often they report."""
        return Finding(f"report:{self.reporter_id}", self.category, _SEVERITIES[self.category])
