"""`python -m bench.ranking_quality`: the product's features and model, on two real logs."""

import argparse
import time

from bench.network import data_rows
from bench.report import print_row
from chirrup.model.ids import first_id_at
from chirrup.ranking.rows import Facts, content_of
from chirrup.ranking.training.replay import BOOST, Engagement, History
from chirrup.ranking.training.study import choose_stops, study


def _history(posts, shares):
    """From (second, author, name, text) and (second, user, name). Nobody's number is 0."""
    # Within a second, posts come first, and the rest is in the order of the file.
    happenings = sorted(
        [*((*p, 0) for p in posts), *((*s, "", 1) for s in shares)], key=lambda h: (h[0], h[4])
    )
    history, ids, id = History([], []), {}, 0
    for second, user, name, text, is_share in happenings:
        id = max(id + 1, first_id_at(second * 1000))
        if not is_share:
            ids[name] = id
            history.posts.append(Facts(id, user + 1, id, content=content_of(text)))
        elif name in ids:
            history.engagements.append(Engagement(id, user + 1, ids[name], BOOST))
    return history


def urls_2010():
    """Whoever shared a link first stands in for its author."""
    posts, shares = {}, []
    rows = data_rows("engagement_twitter_urls_2010/events.tsv.gz")
    for second, user, item in sorted(rows, key=lambda row: int(row[0])):
        if item in posts:
            shares.append((int(second), int(user), item))
        else:
            posts[item] = (int(second), int(user), item, "")
    return _history(posts.values(), shares)


def twitter_15_16():
    posts = data_rows("engagement_twitter15_16/posts.tsv.gz")
    shares = data_rows("engagement_twitter15_16/events.tsv.gz")
    return _history(
        [(int(second), int(author), name, text) for name, second, author, text in posts],
        [(int(second), int(user), name) for second, user, name in shares],
    )


LOGS = {log.__name__: log for log in (urls_2010, twitter_15_16)}


def main():
    parser = argparse.ArgumentParser("python -m bench.ranking_quality", description=__doc__)
    parser.add_argument("--log", choices=LOGS, help="default: both")
    parser.add_argument("--events", type=int, default=30_000, help="how many are sampled from each")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in [options.log] if options.log else LOGS:
        started = time.process_time()
        history = LOGS[name]()
        stops = choose_stops(history.engagements, options.events, options.seed)
        found = study(history, stops, options.seed)
        print(f"\n### {name}\n")
        print_row(["Ranking", "MRR", "hit@20", "MRR ÷ chronological"])
        print_row(["---", "--:", "--:", "--:"])
        plain = found.figures["Chronological"].mrr
        for ranking, (mrr, hit_rate) in found.figures.items():
            print_row([ranking, f"{mrr:.3f}", f"{hit_rate:.3f}", f"{mrr / plain:.2f}"])
        print(
            f"\nLearned from {found.learned_from:,} events. "
            f"Of {found.stops_held_out:,} later ones, {found.held_out:,} were with one of "
            f"the 200 newest posts. {time.process_time() - started:.0f} s of CPU."
        )


if __name__ == "__main__":
    main()
