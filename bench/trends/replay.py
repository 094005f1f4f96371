"""Plays each event over ordinary posts, through the product's own sketch, ranker and SQL."""

import random
from collections import Counter, defaultdict
from statistics import mean, median, quantiles
from typing import NamedTuple

from bench.network import real_texts
from bench.report import print_row
from bench.trends.events import events
from bench.trends.people import ACCOUNT_IDS, add_accounts
from chirrup.model.clock import DAY, HOUR, MINUTE
from chirrup.model.ids import first_id_at, time_of
from chirrup.model.posts import Post
from chirrup.model.text import find_entities, tags_in
from chirrup.model.trends import TrendKind
from chirrup.store import imports, posts, trend_uses
from chirrup.trends.ranking import SHORT_LIST, Ranker
from chirrup.trends.rules import SURGE, baseline_period
from chirrup.trends.tally import Part

_SHOWN = 20
_BEFORE, _AFTER = 60, 120  # the minutes around a burst in which trends are ranked
_AIM = 15
_FOUNDED = 10_000 * DAY


class Use(NamedTuple):
    tag: str
    account_id: int
    id: int
    source: str  # "ordinary", "on topic" or "off topic"


class Replay:
    def __init__(self, core, options):
        self._core, self._rate = core, options.rate
        self._chance = random.Random(options.seed)
        self._ordinary = [_tags(text) for text in real_texts()]
        self._burst_at = _FOUNDED
        self.false_alarms = self.false_minutes = self.minutes = 0
        self.exact_trends = self.missed = 0
        self.errors = []
        self.scales = Counter()

    async def play(self, event, burst):
        """The minutes from the burst until the event first trended, and by which tag."""
        self._burst_at += 30 * DAY  # each event has a stretch of time to itself
        uses = await self._load(event, burst)
        ranker, added = Ranker(TrendKind.TAG), 0
        found, alarms = None, set()
        for minute in range(-_BEFORE, _AFTER + 1):
            now = self._burst_at + minute * MINUTE
            past = [use for use in uses if time_of(use.id) <= now]
            ranker.tally.merge([Part.of([use[:3] for use in past[added:]])])
            added = len(past)
            trends = await ranker.trends(self._core.db, now)
            window = [use for use in past if time_of(use.id) >= now - ranker.scale.window]
            shown = {
                trend.subject: _main_source(trend.subject, window) for trend in trends[:_SHOWN]
            }
            if not found and (tag := next((t for t in shown if shown[t] == "on topic"), None)):
                found = minute, tag
            false = {tag for tag in shown if shown[tag] == "ordinary"}
            alarms |= false
            self.false_minutes += len(false)
            self.minutes += 1
            self.scales[ranker.scale] += 1
            if minute % 15 == 0:
                await self._compare(ranker, trends, window, now)
        self.false_alarms += len(alarms)
        return found

    async def _load(self, event, burst):
        """Stores the uses of this stretch and of the same one last week. Returns the former."""
        lead = max(HOUR, 300 * HOUR // self._rate)  # enough to fill the first window
        start, end = self._burst_at - _BEFORE * MINUTE - 2 * lead, self._burst_at + _AFTER * MINUTE
        shift = self._burst_at - burst
        made = [
            (at + shift, _tags(text), "on topic" if is_on_topic else "off topic")
            for at, is_on_topic, text in event.posts
            if start <= at + shift <= end
        ]
        for first, last in ((start, end), (start - 7 * DAY, end + HOUR - 7 * DAY)):
            made += [
                (
                    self._chance.randrange(first, last),
                    self._chance.choice(self._ordinary),
                    "ordinary",
                )
                for _ in range(self._rate * (last - first) // HOUR)
            ]
        authors = self._chance.choices(ACCOUNT_IDS, k=len(made))
        uses = [
            Use(tag, authors[number], first_id_at(at) + number % 64, source)
            for number, (at, tags, source) in enumerate(sorted(made))
            for tag in tags
        ]
        rows = [(use.tag, use.id, use.account_id, True) for use in uses]
        await self._core.write(0, lambda tx: imports.add_tags(tx, rows))
        return [use for use in uses if time_of(use.id) >= start]

    async def _compare(self, ranker, trends, window, now):
        """With exact counts of every tag in the window."""
        accounts = defaultdict(set)
        for use in window:
            accounts[use.tag].add(use.account_id)
        span, minimum = ranker.scale
        exact = {tag: len(ids) for tag, ids in accounts.items() if len(ids) >= minimum}
        estimates = ranker.tally.heavy_hitters(now - span)
        self.errors += [abs(estimates.get(tag, 0) / count - 1) for tag, count in exact.items()]
        period = baseline_period(now, span, _FOUNDED)
        query = (TrendKind.TAG, list(exact), period.start, period.end, span)
        usual = dict(await trend_uses.by_window(self._core.db, *query))
        due = {tag for tag in exact if exact[tag] >= SURGE * usual.get(tag, 0) / period.windows}
        if len(due) <= SHORT_LIST:
            self.exact_trends += len(due)
            self.missed += len(due - {trend.subject for trend in trends})


def _tags(text):
    return tuple(tags_in(find_entities(text)))


def _main_source(tag, window):
    return Counter(use.source for use in window if use.tag == tag).most_common(1)[0][0]


async def run(core, options):
    await add_accounts(core)
    first = Post(first_id_at(_FOUNDED), ACCOUNT_IDS[0])
    await core.write(0, lambda tx: posts.insert(tx, first, ()))
    replay = Replay(core, options)
    delays = {True: [], False: []}
    print(f"\n### Trends: real events over {options.rate:,} ordinary posts an hour\n")
    print_row(["Event", "Sudden", "Minutes after its burst", "First tag"])
    print_row(["---", "---", "--:", "---"])
    for event in events():
        outcome = ["no burst in the sample", ""]
        if burst := event.burst(options.burst):
            found = await replay.play(event, burst)
            delays[event.is_sudden].append(found and found[0])
            outcome = [str(found[0]), f"#{found[1]}"] if found else [f"not within {_AFTER}", ""]
        print_row([event.name, "yes" if event.is_sudden else "no", *outcome])
    print()
    for is_sudden, minutes in delays.items():
        detected = [each for each in minutes if each is not None]
        print(
            f"{'Sudden' if is_sudden else 'Gradual'} events with a burst: {len(minutes)}; "
            f"detected: {len(detected)}; within {_AIM} minutes: "
            f"{sum(each <= _AIM for each in detected)}; median: {median(detected):g} minutes."
        )
    (window, minimum), _ = replay.scales.most_common(1)[0]
    print(f"Mostly the window was {window // MINUTE} minutes and the minimum {minimum} accounts.")
    print(
        f"False alarms: {replay.false_alarms / replay.minutes * 60:.2f} ordinary tags an hour; "
        f"{replay.false_minutes / replay.minutes:.2f} on the list at a time."
    )
    print(
        f"The sketch's error, over {len(replay.errors):,} counts at or above the minimum: "
        f"mean {mean(replay.errors):.1%}, 99th percentile "
        f"{quantiles(replay.errors, n=100)[-1]:.0%}. "
        f"It missed {replay.missed} of the {replay.exact_trends:,} trends that exact counts give."
    )
