"""Trending links, and trends as moderators see them."""

from chirrup.model.entities.media import PreviewCard
from chirrup.model.entities.statuses import Status
from chirrup.model.entities.tags import Tag, TagHistory


class TrendsLink(PreviewCard, kw_only=True):
    history: list[TagHistory]


class AdminTag(Tag, kw_only=True):
    trendable: bool
    usable: bool = True
    listable: bool = True
    requires_review: bool = False


class AdminTrendsLink(TrendsLink, kw_only=True):
    id: str
    trendable: bool
    requires_review: bool = False


class AdminTrendsStatus(Status, kw_only=True):
    trendable: bool
    requires_review: bool = False
