"""The classifiers, as staff see them."""

import msgspec

from chirrup.model.moderation.classifiers import Name


class Classifier(msgspec.Struct):
    name: Name
    ready: bool
    model: str | None
    training: str | None
    problem: str | None
    enabled: bool
    review_at: float
    remove_at: float | None
    direct_messages: bool


class ClassifierStatus(msgspec.Struct):
    classifiers: list[Classifier]
    backlog: int
    summary: str
