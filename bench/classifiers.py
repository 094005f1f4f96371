"""`python -m bench.classifiers`: the product's classifiers and training, on labelled public data.

Every cut is chosen on a validation split. The network's answers are kept in `--cache`, so only
the first run is long. Times are always measured afresh.
"""

import argparse
import hashlib
import random
import shelve
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from bench.network import data_rows
from bench.report import print_heading, print_row
from chirrup.model.moderation.classifiers import USUAL_THRESHOLDS
from chirrup.moderation.classifiers.cascade import Cascade
from chirrup.moderation.classifiers.networks import TextNetwork
from chirrup.moderation.classifiers.preparing import DEFAULTS, prepare
from chirrup.moderation.classifiers.regression import Quality
from chirrup.moderation.classifiers.training import train

TOXIC, SPAM = USUAL_THRESHOLDS["toxicity"], USUAL_THRESHOLDS["spam"]
_TIMED = 200
_ORDINARY = 1000
_FIGURES = ("Macro-F1", "Precision", "Recall")


class Remembering:
    def __init__(self, network, shelf):
        self.network, self._shelf = network, shelf
        self.reads = 0

    def read(self, text):
        self.reads += 1
        if text not in self._shelf:
            self._shelf[text] = self.network.read(text)
        return self._shelf[text]


def tweets(task, split):
    rows = data_rows(f"moderation_tweeteval/{task}_{split}.tsv.gz")
    return [(text, label == "1") for label, text in rows]


@cache
def shuffled_tweets():
    """Unlabelled, and collected for other tasks than abuse. Some are abusive all the same."""
    texts = [text for _, text in data_rows("posts_english_tweeteval/posts.tsv.gz")]
    return random.Random(0).sample(texts, 6 * _ORDINARY)


def ordinary_tweets():
    return shuffled_tweets()[:_ORDINARY]


def scores(cascade, texts):
    return np.array([cascade.score(text) for text in texts])


def unzipped(examples):
    return [text for text, _ in examples], np.array([truth for _, truth in examples])


def milliseconds(cascade, texts):
    fresh = Cascade(cascade.screener, cascade.network and cascade.network.network)
    started = time.process_time()
    scores(fresh, texts[:_TIMED])
    return f"{(time.process_time() - started) / len(texts[:_TIMED]) * 1000:.2f}"


def percents(*shares):
    return [f"{share * 100:.1f}" for share in shares]


def margin(flagged, truths):
    """Half the width of macro-F1's 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(truths), size=(1000, len(truths)))
    return 1.96 * np.std([Quality.of(flagged[draw], truths[draw]).macro_f1 for draw in draws])


def contestants(task, network):
    known, held = tweets(task, "train"), tweets(task, "val")
    return {
        "After setup": Cascade(None, network),
        "Screener alone": Cascade(train(known, TOXIC, None, held).screener, None),
        "After training": Cascade(train(known, TOXIC, network, held).screener, network),
    }


def report_task(title, examples, cascades, network):
    texts, truths = unzipped(examples)
    print_heading(title, "", *_FIGURES, "± 95%", "% to the network", "CPU ms")
    for name, cascade in cascades.items():
        network.reads = 0
        flagged = scores(cascade, texts) >= TOXIC
        figures = *Quality.of(flagged, truths), margin(flagged, truths), network.reads / len(texts)
        print_row([name, *percents(*figures), milliseconds(cascade, texts)])


def report_thresholds(network):
    texts, truths = unzipped(tweets("offensive", "val"))
    cascade = Cascade(None, network)
    labelled, ordinary = scores(cascade, texts), scores(cascade, ordinary_tweets())
    title = "After setup, on offensive's validation split"
    print_heading(title, "Threshold", *_FIGURES, "% of ordinary tweets flagged")
    for cut in 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 0.98:
        quality = Quality.of(labelled >= cut, truths)
        print_row([str(cut), *percents(*quality, np.mean(ordinary >= cut))])


def report_ordinary(cascades):
    print_heading("Ordinary tweets", "", "% flagged", "CPU ms")
    texts = ordinary_tweets()
    for name, cascade in cascades.items():
        flagged = np.mean(scores(cascade, texts) >= TOXIC)
        print_row([name, *percents(flagged), milliseconds(cascade, texts)])


def report_hatecheck(cascades):
    groups, by_target = defaultdict(list), defaultdict(list)
    for _, function, label, target, text in data_rows("moderation_hatecheck/test.tsv.gz"):
        groups[function].append(text)
        groups["all hateful" if label == "1" else "all harmless"].append(text)
        if function.startswith("ident_"):
            groups["all harmless mentions of identity"].append(text)
            by_target[target].append(text)
    for title, table in ("HateCheck", groups), ("Harmless mentions of identity", by_target):
        print_heading(f"{title}: % flagged", "", "Cases", *cascades)
        for name, texts in sorted(table.items(), key=lambda row: (row[0][-3:] == "_nh", row[0])):
            shares = [np.mean(scores(each, texts) >= TOXIC) for each in cascades.values()]
            print_row([name, str(len(texts)), *(f"{share * 100:.0f}" for share in shares)])


def report_spam(title, own_posts):
    videos = defaultdict(list)
    for video, _, _, label, text in data_rows("spam_youtube/all.tsv.gz"):
        videos[video].append((text, label == "1"))
    print_heading(title, "Video", *_FIGURES, "% of ordinary tweets flagged", "CPU ms")
    every_flag, every_truth, ordinary = [], [], ordinary_tweets()
    for video, examples in videos.items():
        others = [each for other in videos if other != video for each in videos[other]]
        cascade = Cascade(
            train(others + [(text, False) for text in own_posts], SPAM).screener, None
        )
        texts, truths = unzipped(examples)
        flagged = scores(cascade, texts) >= SPAM
        figures = *Quality.of(flagged, truths), np.mean(scores(cascade, ordinary) >= SPAM)
        print_row([video, *percents(*figures), milliseconds(cascade, texts)])
        every_flag.append(flagged)
        every_truth.append(truths)
    quality = Quality.of(np.concatenate(every_flag), np.concatenate(every_truth))
    print_row(["All", *percents(*quality), "", ""])


def report_toxicity(network, split):
    report_thresholds(network)
    cascades = {"After setup": Cascade(None, network)}
    for task in "offensive", "hate":
        entered = contestants(task, network)
        report_task(f"TweetEval {task}, {split}", tweets(task, split), entered, network)
        cascades[f"Trained on {task}"] = entered["After training"]
    report_ordinary(cascades)
    if split == "test":
        report_hatecheck(cascades)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULTS["toxicity"], help="a name, or a folder")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "chirrup-scores"))
    parser.add_argument("--test", action="store_true", help="judge on the test splits")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        print(prepare("toxicity", options.model, Path(folder)))
        files = sorted(Path(folder).iterdir())
        digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]
        network = TextNetwork(Path(folder))
    with shelve.open(str(options.cache / digest)) as shelf:
        report_toxicity(Remembering(network, shelf), "test" if options.test else "val")
    if options.test:
        report_spam("Spam, trained on the other four videos", [])
        report_spam("Spam, with 4,000 tweets as a server's own posts", shuffled_tweets()[-4000:])


if __name__ == "__main__":
    main()
