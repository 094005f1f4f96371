import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chirrup.model.keywords import Matcher, fold
from chirrup.model.posts import Poll, Post


def matches(keyword, whole_word, text, **parts):
    matcher = Matcher([(fold(keyword), whole_word)])
    return bool(matcher.found_in(Post(1, 1, text=text, **parts)))


@pytest.mark.parametrize(
    ("keyword", "text", "as_whole_word", "as_part"),
    [
        ("cat", "My CAT's bowl", True, True),
        ("cat", "#cat", True, True),
        ("cat", "concatenate", False, True),
        ("#cat", "a cat", False, False),
        ("#cat", "#cats", False, True),
        ("new york", "New\nYork!", True, True),
        ("new york", "renew york, new york", True, True),
        ("new york", "renew york", False, True),
        ("кот", "Мой КОТ спит", True, True),
        ("кот", "котлета", False, True),
        ("straße", "STRASSE", True, True),
        ("café", "cafe\u0301", True, True),
        ("cafe", "café", False, False),
        ("कम", "कमी", False, True),
        ("猫", "黒猫が好き", True, True),
        ("แมว", "ฉันรักแมวมาก", True, True),
        ("cat", "猫ｃａｔ猫", True, True),
        ("❤️", "I❤you", True, True),
        ("you", "I❤️you", True, True),
        ("don't", "Don’t", True, True),
        ("c++", "I like C++.", True, True),
        ("c.t", "cat", False, False),
        ("(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", False, False),
        ("[", "a[0]", True, True),
    ],
)
def test_what_a_keyword_matches(keyword, text, as_whole_word, as_part):
    assert (matches(keyword, True, text), matches(keyword, False, text)) == (as_whole_word, as_part)


def test_the_warning_and_poll_options_count_but_no_phrase_spans_two():
    parts = {"warning": "spoiler", "poll": Poll(("red", "green"), 0)}
    assert matches("spoiler", True, "text", **parts)
    assert matches("green", True, "text", **parts)
    assert not matches("red green", False, "text", **parts)


keywords = st.text("aя.« ", min_size=1, max_size=4).map(fold).filter(bool)


@given(st.sets(st.tuples(keywords, st.booleans()), max_size=8), st.text("aяЯ.« ", max_size=14))
def test_many_keywords_match_as_each_would_alone(terms, text):
    def holds(keyword, is_whole):
        edge = r"(?!(?<=\w)\w)" if is_whole else ""
        return re.search(edge + re.escape(keyword) + edge, fold(text))

    found = Matcher(terms).found_in(Post(1, 1, text=text))
    assert sorted(found) == sorted(term for term in terms if holds(*term))
