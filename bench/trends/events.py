"""The CrisisLex streams (Olteanu, Castillo, Diaz and Vieweg, 2014 and 2015), and their bursts."""

from collections import defaultdict
from typing import NamedTuple

from bench.network import data_rows
from chirrup.model import clock

_BURST_SPAN = 15 * clock.MINUTE
_SUDDEN_IN_T6 = ("2013_Boston_Bombings", "2013_Oklahoma_Tornado", "2013_West_Texas_Explosion")


class Event(NamedTuple):
    name: str
    is_sudden: bool
    posts: list  # when, whether on topic, and the text; oldest first

    def burst(self, size):
        """The first time that so many posts on topic came within 15 minutes, hashtags or not."""
        times = [at for at, is_on_topic, _ in self.posts if is_on_topic]
        pairs = zip(times, times[size - 1 :], strict=False)
        return next((last for first, last in pairs if last - first <= _BURST_SPAN), None)


def events():
    kinds = {row[0]: row[3] for row in data_rows("trends_crisislex/t26_events.tsv.gz")}
    for collection in ("t6", "t26"):
        streams = defaultdict(list)
        for at, name, on_topic, text in data_rows(f"trends_crisislex/{collection}_stream.tsv.gz"):
            streams[name].append((int(at) * clock.SECOND, on_topic == "1", text))
        for name, posts in sorted(streams.items()):
            is_sudden = name in _SUDDEN_IN_T6 or kinds.get(name) == "Instantaneous"
            yield Event(f"{collection.upper()} {name.replace('_', ' ')}", is_sudden, sorted(posts))


def crisis_texts():
    return [text for event in events() for _, _, text in event.posts]
