"""Why a post stands where it does, from the very numbers that a ranking gives it now."""

from chirrup.core import Core
from chirrup.model.entities.ranking import FeedChoices, Signal, Why
from chirrup.model.ranking import FeedName
from chirrup.model.viewer import Viewer
from chirrup.ranking.feature_store import READERS
from chirrup.ranking.ranker import Ranking, ranker_of
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.ranked import belongs
from chirrup.reads.scene import Scene

_REASONS = {
    "engagement": "you seem likely to like, answer or boost it",
    "recency": "it is recent",
    "closeness": "you are close to {name}",
    "content": "it is like posts that you have engaged with",
    "quality": "posts by {name} usually do well",
    "likes": "of its likes",
    "boosts": "of its boosts",
    "followers": "of how many follow {name}",
    "rarity": "{name} does not post often",
    "popularity": "others have engaged with it",
}
_WORTH_NAMING = 0.2


async def why(scene: Scene, id: int, feed: FeedName) -> Why:
    """`id` is that of the feed's item, or of the post that the item boosts."""
    post = await scene.one(id)
    if ranking := await ranker_of(scene.core).rank(scene.viewer, feed):
        rows = ranking.posts.rows.take(ranking.order)
        for place in ((rows["id"] == id) | (rows["subject"] == id)).nonzero()[0].tolist():
            if shown := await scene.visible([rows["id"].item(place)], belongs):
                name = f"@{scene.accounts[shown[0].account_id].username}"
                # Posts that the reader may not see take no place.
                ahead = await scene.visible(rows["id"][:place].tolist(), belongs)
                return _explained(feed, ranking, ranking.order.item(place), len(ahead) + 1, name)
    if await scene.visible([post.id], belongs):
        return Why(feed, "It is not ranked at the moment, so it is shown in order of time.")
    return Why(feed, "It is not part of this feed.")


def _explained(feed: FeedName, ranking: Ranking, index: int, rank: int, name: str) -> Why:
    scores = ranking.scores
    values, weights = scores.signals[:, index].tolist(), scores.weights.tolist()
    whole = sum(value * weight for value, weight in zip(values, weights, strict=True))
    signals = [
        Signal(signal, value, weight, value * weight / whole if whole else 0)
        for signal, value, weight in zip(scores.names, values, weights, strict=True)
    ]
    signals.sort(key=lambda signal: -signal.share)
    factors = {factor: each.item(index) for factor, each in scores.factors.items()}
    sentence = _sentence(signals, factors).format(name=name)
    score = ranking.totals.item(index)
    return Why(feed, sentence, rank, score, signals, factors, ranking.model or None)


def _sentence(signals: list[Signal], factors: dict[str, float]) -> str:
    reasons = [_REASONS[each.name] for each in signals[:2] if each.share >= _WORTH_NAMING]
    sentences = [f"It is here because {', and because '.join(reasons or ['you follow {name}'])}."]
    if (preference := factors["preference"]) != 1:
        sentences.append(f"You asked for {'more' if preference > 1 else 'less'} of {{name}}.")
    if factors.get("variety", 1) < 1:
        sentences.append("It is lower because other posts by {name} come first.")
    return " ".join(sentences)


async def choices_of(core: Core, viewer: Viewer) -> FeedChoices:
    reader = (await core.load(READERS, (viewer.id,)))[viewer.id]
    shown = sorted(await core.load(ACCOUNTS, viewer.following.intersection(reader.nudges)))
    more, less = ([str(id) for id in shown if reader.nudges[id] == way] for way in ("more", "less"))
    return FeedChoices(reader.weights, more, less)
