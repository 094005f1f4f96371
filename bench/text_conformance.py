"""Runs twitter-text's conformance cases against Chirrup's links, mentions and hashtags.

    python bench/text_conformance.py FOLDER

FOLDER is `conformance/` of https://github.com/twitter/twitter-text. The exit status is 1 if a case
fails that docs/text.md does not explain.
"""

import argparse
import html
import re
import sys
from pathlib import Path

import yaml

from chirrup.model.text import Kind, find_entities

SECTIONS = {
    "extract": {
        "mentions": Kind.MENTION,
        "mentions_with_indices": Kind.MENTION,
        "urls": Kind.LINK,
        "urls_with_indices": Kind.LINK,
        "urls_with_directional_markers": Kind.LINK,
        "tco_urls_with_params": Kind.LINK,
        "hashtags": Kind.TAG,
        "hashtags_from_astral": Kind.TAG,
        "hashtags_with_indices": Kind.TAG,
    },
    "autolink": {"usernames": Kind.MENTION, "hashtags": Kind.TAG, "urls": Kind.LINK, "all": None},
    "validate": {"usernames": Kind.MENTION, "hashtags": Kind.TAG, "urls": Kind.LINK},
}
# Where Chirrup differs on purpose: a piece of the case's text, and the reason.
DIFFERENCES = {
    "t.co/pbY2NfTZ's": "t.co is an ordinary host",
    "t.co/FNkPfmii-": "t.co is an ordinary host",
    "t.co/abcde's": "t.co is an ordinary host",
    "t.co/abcdefghijklmnopqrstuvwxyz012345678901234": "t.co is an ordinary host",
    "twitter.com/これは": "a path can be in any script",
    "example.comだよね.comtest": "there is no list of top-level domains",
    "user:PASSW0RD@": "an address with a user name is not linked",
    "@username9012345678901": "a username can have 30 characters",
    "$STOCK": "there are no cashtags",
}


def found(text, kind):
    """A mention of another server's account is no link here either."""
    return [each for each in find_entities(text) if kind in (None, each.kind) and not each.domain]


def with_scheme(values, kind):
    return [value for value in values if kind is not Kind.LINK or "://" in str(value)]


def extract(text, expected, kind):
    entities = found(text, kind)
    expected = with_scheme(expected, kind)
    if expected and isinstance(expected[0], dict):
        got = [[each.value, [each.start, each.end]] for each in entities]
        return got, [list(each.values()) for each in expected]
    return [each.value for each in entities], expected


def autolink(text, expected, kind):
    """Compares what is linked, as the markup around it is Twitter's own."""
    linked = [html.unescape(label) for label in re.findall(r">([^<]*)</a>", expected)]
    return [each.value for each in found(text, kind)], [label.lstrip("#＃") for label in linked]


def validate(text, expected, kind):
    return [(each.start, each.end) for each in found(text, kind)] == [(0, len(text))], expected


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    unexplained = 0
    for check in (extract, autolink, validate):
        name = check.__name__
        sections = yaml.safe_load((folder / f"{name}.yml").read_text(encoding="utf-8"))["tests"]
        for section, cases in sections.items():
            if section not in SECTIONS[name]:
                print(f"{name}/{section}: does not apply ({len(cases)} cases)")
                continue
            failures = []
            for case in cases:
                text = case["text"]
                got, wanted = check(text, case["expected"], SECTIONS[name][section])
                if got != wanted:
                    reason = next((why for part, why in DIFFERENCES.items() if part in text), None)
                    unexplained += reason is None
                    failures.append(f"{text[:60]!r}: {reason or f'FAILED with {got!r:.200}'}")
            print(f"{name}/{section}: {len(cases) - len(failures)}/{len(cases)}")
            for failure in failures:
                print(f"    {failure}")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
