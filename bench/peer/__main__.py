"""`python -m bench.peer`: Chirrup beside another Mastodon-API server, on the same network."""

import argparse
from pathlib import Path
from statistics import median

from bench.load import Request, drive
from bench.network import SmallNetwork, write_table
from bench.peer.plot import duration, plot
from bench.peer.population import populate
from bench.processes import Target, chirrup_server, run_chirrup
from bench.report import print_row
from bench.session import HOME, Session

_CONNECTIONS = 8
_TURNS = 3


def main():
    options = _options()
    seed, data = options.seed, options.folder / "chirrup"
    peer = Target(options.url.rstrip("/"), options.pid)
    peer_tokens = options.tokens.read_text().split()
    if options.populate:
        populate(Session(peer, peer_tokens, 0, seed), SmallNetwork(seed), seed)
        return print("The peer is filled. Restart it, so that its caches are cold, and measure.")
    network = SmallNetwork(seed)
    own_tokens = _filled_chirrup(data, seed)
    readers = [network.accounts.index(name) for name in network.readers]
    with chirrup_server({"data": data}) as own:
        sessions = [
            Session(target, [tokens[place] for place in readers], options.seconds, seed)
            for target, tokens in ((own, own_tokens), (peer, peer_tokens))
        ]
        print_row(["Request", "Chirrup", options.name, "Times cheaper", "Aim"])
        print_row(["---", *["--:"] * 4])
        rows = []
        for label, aim, turns, measure in _COMPARISONS:
            runs = [[measure(each).cpu_us for each in sessions] for _ in range(turns)]
            mine, theirs = map(median, zip(*runs, strict=True))
            print_row([label, duration(mine), duration(theirs), f"{theirs / mine:,.1f}", str(aim)])
            rows.append((label, mine, theirs))
    if options.plot:
        options.plot.write_text(plot(("Chirrup", options.name), rows), encoding="utf-8")
    return None


def _filled_chirrup(data, seed):
    tokens = data / "tokens.txt"
    if not tokens.exists():
        data.mkdir(parents=True)
        settings, network = {"data": data, "rate_limits": "off"}, SmallNetwork(seed)
        # Nobody follows itself, so this makes the accounts and nothing else.
        pairs = ((name, name) for name in network.accounts)
        names = write_table(data / "names.tsv", "follower followee", pairs)
        run_chirrup(settings, "import", "network", "--follows", names)
        made = run_chirrup(settings, "token", *network.accounts)
        with chirrup_server(settings) as target:
            populate(Session(target, made.split(), 0, seed), network, seed)
            target.settled_cpu_seconds()
        tokens.write_text(made)
    return tokens.read_text().split()


def _once(session, requests):
    session.target.settled_cpu_seconds()
    return drive(session.target, requests, connections=_CONNECTIONS)


def _warm(session, requests):
    for _ in range(2):
        _once(session, requests)
    return drive(session.target, requests, session.seconds, _CONNECTIONS)


def _account_pages(session):
    return [
        Request(f"/api/v1/accounts/{page[0][1]}/statuses", token)
        for token, page in session.seen.items()
    ]


# A label, the aim, how many turns each server takes, and the measurement.
_COMPARISONS = (
    ("A reader's first page", 10, 1, lambda each: _once(each, each.reads(HOME))),
    ("Home page, warm", 5, _TURNS, lambda each: _warm(each, each.reads(HOME))),
    ("Account page", 10, _TURNS, lambda each: _warm(each, _account_pages(each))),
    ("Like", 10, _TURNS, lambda each: _once(each, each.likes(1000))),
    ("Unlisted post", 10, _TURNS, lambda each: _once(each, each.posts(400, None, "unlisted"))),
    ("Public post", 10, 1, lambda each: _once(each, each.posts(8))),
)


def _options():
    parser = argparse.ArgumentParser("python -m bench.peer", description=__doc__)
    add = parser.add_argument
    add("--url", required=True, help="the peer's address, on loopback")
    add("--tokens", type=Path, required=True, help="of 2,000 unlocked accounts there, one a line")
    add("--pid", type=int, nargs="+", required=True, help="the processes whose CPU is the peer's")
    add("--folder", type=Path, required=True, help="keeps Chirrup's copy of the network")
    add("--populate", action="store_true", help="build the network on the peer, and stop")
    add("--name", default="Peer")
    add("--plot", type=Path, help="write an SVG here")
    add("--seconds", type=int, default=2)
    add("--seed", type=int, default=3)
    return parser.parse_args()


main()
