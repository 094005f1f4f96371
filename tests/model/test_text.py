import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from chirrup.model.text import (
    Kind,
    count_characters,
    find_entities,
    is_tag,
    post_length,
    tag_key,
)

SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
PIECES = [*"@@##＃＠:/. _-(,\naZ1é語·\u200c\u0301\ufe0f", "http://", "a.io", "rt", "word"]


def found(text, kind):
    return [entity.value for entity in find_entities(text) if entity.kind is kind]


@pytest.mark.parametrize(
    ("before", "link", "after"),
    [
        ("", "https://example.com/a", "。"),
        ("見て", "https://example.com", "です"),
        ("", "https://ja.example.org/wiki/レオナルド・ダ・ヴィンチ", "、"),
        ("", "https://пример.рф/путь", "!"),
        ("(", "https://example.com/Mercury_(planet)", ")."),
        ("(", "https://example.com/a", ")"),
        ("[", "https://example.com/a", "]"),
        ("<", "https://example.com/?ids[]=1&q=a%20b#top", ">"),
        ('"', "HTTP://Example.COM:8080/@ada/#cats", '"'),
        ("", "https://example.com/a", "🎉"),
        ("", "https://example.com/a", "\u202egnp.exe"),
        ("", "https://example.com", "..."),
        ("", "http://localhost:3000/@ada", ","),
        ("", "http://192.0.2.7/a", ""),
        ("", "http://[2001:db8::1]:80/", ""),
    ],
)
def test_a_link_ends_where_the_sentence_goes_on(before, link, after):
    [entity] = find_entities(before + link + after)
    assert (entity.kind, entity.value, entity.start) == (Kind.LINK, link, len(before))


@pytest.mark.parametrize(
    "text",
    [
        "example.com/a",
        "javascript://example.com/%0aalert(1)",
        "https://bank.example@other.example/",
        "https://a.bc.d_e.com",
        "https://300.1.1.1/",
        "https://nowhere",
        "xhttps://example.com",
        "ada@example.com",
        "example.com/@ada example.com/wiki/#part",
        "@zoë @" + "a" * 31,
        "#1 #2024 #_ C# a#b &#x27; #\ufe0f\u20e3 #" + "a" * 101,
    ],
)
def test_near_misses_stay_text(text):
    assert find_entities(text) == []


def test_mentions():
    text = "@ada, (@Bob_2)/@cy さん＠dee様 RT@eve: @fay@example.social. @gus@localhost:3000"
    assert [(entity.value, entity.domain) for entity in find_entities(text)] == [
        *((name, None) for name in ("ada", "Bob_2", "cy", "dee", "eve")),
        ("fay", "example.social"),
        ("gus", "localhost:3000"),
    ]


@pytest.mark.parametrize(
    "tag",
    [
        "cats",
        "2fast",
        "_a",
        "vidéo",
        "نرم\u200cافزار",
        "ล่ม",
        "हिन्दी",
        "東京・大阪",
        "col·legi",
        "a" * 100,
    ],
)
def test_a_tag_in_any_script_is_whole(tag):
    assert is_tag(tag)
    for after in ("", ".", "。", "\u200c", "·", "\ufe0f", "#more", "'s"):
        assert found(f"❤\ufe0f#{tag}{after}", Kind.TAG) == [tag]


def test_spellings_of_a_tag_share_a_key_but_other_words_do_not():
    assert {tag_key(name) for name in ("Video", "vidéo", "VIDE\u0301O", "ｖｉｄｅｏ")} == {"video"}
    for one, other in [("ล่ม", "ลม"), ("мой", "мои"), ("バス", "パス")]:
        assert tag_key(one) != tag_key(other)


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("あ" * 500, 500),
        (SCOTLAND, 1),
        ("👩\u200d👩\u200d👧🇫🇷🇩🇪e\u0301", 4),
        ("http://a.io", 23),
        (f"see https://example.com/{'a' * 900}.", 28),
        ("@ada@a-very-long-domain.example", 4),
    ],
    ids=range(6),
)
def test_length_as_apps_count_it(text, length):
    assert post_length(text, find_entities(text)) == length


@settings(max_examples=300)
@given(st.text("a \r\né\u0301\u200d👩🏽🇫🇷\u1100\u1161\u11a8가각क्ि\u0600\u200b", max_size=12))
def test_shortcuts_in_counting_agree_with_unicode(text):
    assert count_characters(text) == len(regex.findall(r"\X", text))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_entities_never_overlap_and_any_space_separates_them(text):
    entities = find_entities(text)
    edges = [edge for entity in entities for edge in (entity.start, entity.end)]
    assert edges == sorted(edges)
    assert all(entity.value in text[entity.start : entity.end] for entity in entities)
    # Words after a tab take the slow path.
    assert find_entities(text.replace(" ", "\t")) == entities
