"""Builds the benchmarks' networks: a real follow graph, and real text with made-up authors."""

import gzip
import random
import time
from collections import Counter, defaultdict
from itertools import chain

from bench.processes import ROOT, run_chirrup

DATA = ROOT.parent / "shared" / "data"
READERS = 1000
FEWEST_FOLLOWS = 50
CELEBRITY = "celebrity"
OMNIVORE = "omnivore"  # follows 5,000
_DAYS = 30


def data_rows(path):
    if not (DATA / path).exists():
        raise SystemExit(f"{DATA / path} is missing: see docs/benchmarks.md")
    with gzip.open(DATA / path, "rt", encoding="utf-8", newline="\n") as file:
        next(file)
        return [line.rstrip("\n").split("\t") for line in file]


def real_texts():
    return [
        text for _, text in data_rows("posts_english_tweeteval/posts.tsv.gz") if len(text) < 400
    ]


def real_follows():
    return data_rows("follow_graph_ego_twitter/follows.tsv.gz")


class Network:
    """The real graph: 76,269 accounts and 1.76 million follows."""

    post_count = 200_000

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._graph = self._choose_graph()
        follows = Counter(follower for follower, _ in self._graph)
        self._followers = Counter(followee for _, followee in self._graph)
        self.accounts = sorted(follows | self._followers)
        eligible = [name for name in self.accounts if follows[name] >= FEWEST_FOLLOWS]
        self.readers = self._random.sample(eligible, min(READERS, len(eligible)))

    def _choose_graph(self):
        return real_follows()

    def follows(self):
        return self._graph

    def authors(self, count):
        """Accounts with more followers post more, as they do in life."""
        weights = [1 + self._followers[name] for name in self.accounts]
        return self._random.choices(self.accounts, weights, k=count)

    def load(self, settings, folder):
        """Imports it. Returns the seconds that the follows took."""
        follows = write_table(folder / "follows.tsv", "follower followee", self.follows())
        started = time.monotonic()
        run_chirrup(settings, "import", "network", "--follows", follows)
        seconds = time.monotonic() - started
        followed = self._random.sample(self.accounts, min(5000, len(self.accounts)))
        write_table(follows, "follower followee", ((OMNIVORE, name) for name in followed))
        posts = write_table(folder / "posts.tsv", "id author created_at text", self._posts())
        run_chirrup(settings, "import", "network", "--follows", follows, "--posts", posts)
        follows.unlink()
        posts.unlink()
        return seconds

    def add_celebrity(self, settings, folder, followers=1_000_000):
        """The readers follow it, and made-up accounts make up the number."""
        fans = [*self.readers, *(f"fan{n}" for n in range(followers - len(self.readers)))]
        rows = ((fan, CELEBRITY) for fan in fans)
        path = write_table(folder / "fans.tsv", "follower followee", rows)
        run_chirrup(settings, "import", "network", "--follows", path)

    def _posts(self):
        count, now = self.post_count, int(time.time())
        authors = self.authors(count)
        texts = self._random.choices(real_texts(), k=count)
        times = sorted(now - self._random.randrange(60, _DAYS * 86_400) for _ in range(count))
        return zip(range(count), authors, times, texts, strict=True)


class SmallNetwork(Network):
    """The 2,000 accounts nearest to a random one, with the follows among them."""

    post_count = 20_000

    def _choose_graph(self):
        graph = real_follows()
        followed = defaultdict(list)
        for follower, followee in graph:
            followed[follower].append(followee)
        start = self._random.choice([name for name in followed if len(followed[name]) > 100])
        queue, reached = [start], {start}
        for name in queue:
            new = [each for each in followed[name] if each not in reached]
            reached.update(new)
            queue += new
        chosen = set(queue[:2000])
        return [pair for pair in graph if chosen.issuperset(pair)]


class LargeNetwork(Network):
    """A million accounts and 20 million follows: copies of the real graph, and 20 celebrities.

    The readers are in the first copy, which is whole. The others lack a fifth of their follows.
    """

    post_count = 10_000_000
    _COPIES = 13
    _FANS = tuple((f"star{rank}", 400_000 // rank) for rank in range(1, 21))

    def follows(self):
        chance = self._random
        copies = (
            (_copied(follower, copy), _copied(followee, copy))
            for copy in range(1, self._COPIES)
            for follower, followee in self._graph
            if chance.random() < 0.8
        )
        everyone = [_copied(name, copy) for copy in range(self._COPIES) for name in self.accounts]
        fans = ((fan, star) for star, count in self._FANS for fan in chance.sample(everyone, count))
        return chain(self._graph, copies, fans)

    def authors(self, count):
        chance = self._random
        names = [_copied(name, chance.randrange(self._COPIES)) for name in super().authors(count)]
        for place in chance.sample(range(count), count // 1000):
            names[place] = chance.choice(self._FANS)[0]
        return names


SIZES = {"small": SmallNetwork, "real": Network, "large": LargeNetwork}


def _copied(name, copy):
    return f"{name}_{copy}" if copy else name


def write_table(path, header, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in chain([header.split()], rows))
    return path
