"""Times the text parser on real posts, and on texts made to be slow.

    python bench/text_speed.py POSTS

POSTS is a gzipped TSV file with a header line, whose last column is a post's text.
"""

import argparse
import gzip
import time

from chirrup.model.markup import to_html
from chirrup.model.text import count_characters, find_entities, post_length, tags_in

LONGEST_POST = 63_206
# A start, and a piece to repeat after it.
HARD_TEXTS = [
    *(("", piece) for piece in ("#", "@", "://", "#a ", "#é ", "@a@", "@a@a.", "/#1", "a.bc/@")),
    *(("", piece) for piece in ("http://", "http://a.bc/(", "http://a.bc/[", "http://a.bc ")),
    *(("#", piece) for piece in ("1", "a", "·", "a·")),
    *(("http://", piece) for piece in ("a.", "a-", "あ", "1.")),
    *(("http://a.bc/", piece) for piece in (".", "(", "()", "(a", "a.", "((a)")),
    *(("", piece) for piece in ("🇩", "👩\u200d", "\u200d", "\u1100", "क्", "\u0600")),
    ("#a", "\u0301\u0316"),
    ("", f" http://{'a' * 63}{'.bc' * 12}_"),
    ("", f" #{'1' * 99}"),
]


def seconds(work, texts):
    started = time.process_time()
    for text in texts:
        work(text)
    return time.process_time() - started


def parse_and_render(text):
    entities = find_entities(text)
    return post_length(text, entities), tags_in(entities), to_html(text, entities, (), "")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("posts")
    with gzip.open(parser.parse_args().posts, "rt", encoding="utf-8") as file:
        posts = [line.rstrip("\n").rpartition("\t")[2] for line in file][1:]
    for work in (find_entities, count_characters):
        print(f"{work.__name__}: {seconds(work, posts) / len(posts) * 1e6:.2f} µs a post")

    rows = []
    for start, piece in HARD_TEXTS:
        text = (start + piece * LONGEST_POST)[:LONGEST_POST]
        whole = seconds(parse_and_render, [text])
        quarters = seconds(parse_and_render, [text[: LONGEST_POST // 4]] * 4)
        rows.append((whole, whole / quarters, text[:24]))
    print(
        f"The slowest texts of {LONGEST_POST} characters (growth is 1 if linear, 4 if quadratic):"
    )
    for whole, growth, text in sorted(rows, reverse=True)[:5]:
        print(f"  {whole * 1000:6.1f} ms  growth {growth:.1f}  {text!r}")


if __name__ == "__main__":
    main()
