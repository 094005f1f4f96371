"""Builds the benchmark's network: a real follow graph, and real text with made-up authors."""

import gzip
import random
import time
from collections import Counter

from bench.processes import ROOT, run_chirrup

DATA = ROOT.parent / "shared" / "data"
POSTS = 200_000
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


class Network:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._follows = Counter()
        self._followers = Counter()
        for follower, followee in data_rows("follow_graph_ego_twitter/follows.tsv.gz"):
            self._follows[follower] += 1
            self._followers[followee] += 1
        self.accounts = sorted(self._follows | self._followers)
        eligible = [name for name in self.accounts if self._follows[name] >= FEWEST_FOLLOWS]
        self.readers = self._random.sample(eligible, READERS)

    def load(self, settings, folder):
        """Imports it. Returns the seconds that the follows took."""
        started = time.monotonic()
        follows = DATA / "follow_graph_ego_twitter/follows.tsv.gz"
        run_chirrup(settings, "import", "network", "--follows", follows)
        seconds = time.monotonic() - started
        wide = [(OMNIVORE, name) for name in self._random.sample(self.accounts, 5000)]
        run_chirrup(
            settings,
            *("import", "network"),
            *("--follows", _write(folder / "wide.tsv", "follower followee", wide)),
            *("--posts", _write(folder / "posts.tsv", "id author created_at text", self._posts())),
        )
        return seconds

    def add_celebrity(self, settings, folder, followers=1_000_000):
        """The readers follow it, and made-up accounts make up the number."""
        fans = [*self.readers, *(f"fan{n}" for n in range(followers - len(self.readers)))]
        path = _write(folder / "fans.tsv", "follower followee", ((fan, CELEBRITY) for fan in fans))
        run_chirrup(settings, "import", "network", "--follows", path)

    def _posts(self):
        """Accounts with more followers post more, as they do in life."""
        weights = [1 + self._followers[name] for name in self.accounts]
        authors = self._random.choices(self.accounts, weights, k=POSTS)
        texts = self._random.choices(real_texts(), k=POSTS)
        now = int(time.time())
        times = sorted(now - self._random.randrange(60, _DAYS * 86_400) for _ in range(POSTS))
        return zip(range(POSTS), authors, times, texts, strict=True)


def _write(path, header, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in (header.split(), *rows))
    return path
