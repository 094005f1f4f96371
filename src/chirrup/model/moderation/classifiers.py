"""The classifiers that a server may have, and what its admin has chosen for each."""

from typing import Literal

import msgspec

from chirrup.model.errors import Invalid

Name = Literal["toxicity", "nudity", "spam"]
NAMES: tuple[Name, ...] = ("toxicity", "nudity", "spam")

# Toxicity's is the default model's best on TweetEval's validation split. Training moves a model's
# scores so that it does best at these.
USUAL_THRESHOLDS: dict[Name, float] = {"toxicity": 0.3, "nudity": 0.5, "spam": 0.5}


class Choice(msgspec.Struct, frozen=True):
    enabled: bool = True
    review_at: float = 0.5
    remove_at: float | None = None  # None: only people remove
    direct_messages: bool = False

    def check(self) -> None:
        if not 0 < self.review_at <= 1:
            raise Invalid("The score for review must be above 0, and at most 1")
        if self.remove_at is not None and not self.review_at <= self.remove_at <= 1:
            raise Invalid(
                f"The score for removal must be from that for review ({self.review_at:g}) to 1"
            )


class Artifact(msgspec.Struct, frozen=True):
    """A model's files in the media store, where every process can reach them."""

    folder: str
    files: tuple[str, ...]
    digest: str
    description: str


class Setup(msgspec.Struct, array_like=True):
    id: Name
    choice: Choice
    network: Artifact | None = None  # a pretrained model
    screener: Artifact | None = None  # what `train` made, for use with that network
    problem: str | None = None  # why it last failed, until it works again

    @classmethod
    def empty(cls, name: Name) -> "Setup":
        return cls(name, Choice(review_at=USUAL_THRESHOLDS[name]))

    @property
    def is_ready(self) -> bool:
        return bool(self.network or self.screener)

    @property
    def is_active(self) -> bool:
        return self.is_ready and self.choice.enabled


class Waiting(msgspec.Struct, array_like=True):
    """A post or profile that a classifier is still to score."""

    account_id: int
    post_id: int
    classifier: Name
    lane: int
    attempts: int
    queued_id: int  # changes if it is queued again
