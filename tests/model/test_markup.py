from html.parser import HTMLParser

from hypothesis import given, settings
from hypothesis import strategies as st

from chirrup.model.markup import to_html
from chirrup.model.text import find_entities

URL = "https://chirrup.test"
PIECES = [
    *"<>\"'&=/( ",
    *("<script>", "</a>", "<b onclick=x>", "&lt;", "&#60;", "<!--", "javascript:"),
    *("https://example.com/", "@Ada", "#tag", "word"),
]


def render(text):
    return to_html(text, find_entities(text), [(1, "Ada")], URL)


class Reading(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_paragraphs_and_line_breaks():
    assert render("a\nb\n\n\nc") == "<p>a<br>b</p><p>c</p>"


def test_only_a_known_local_name_is_a_mention():
    mention = (
        f'<span class="h-card" translate="no"><a href="{URL}/@Ada" class="u-url mention">'
        "@<span>Ada</span></a></span>"
    )
    assert render("@ada @ada@chirrup.test @ada@other.example @bob") == (
        f"<p>{mention} {mention} @ada@other.example @bob</p>"
    )


def test_a_tag_keeps_its_spelling_and_has_an_absolute_link():
    assert render("#Été") == (
        f'<p><a href="{URL}/tags/%C3%89t%C3%A9" class="mention hashtag" rel="tag">'
        "#<span>Été</span></a></p>"
    )


def test_a_link_shows_thirty_characters():
    shown = "example.com/" + "a" * 18
    scheme = '<span class="invisible">https://</span>'
    assert f'{scheme}<span class="">{shown}</span><span class="invisible"></span>' in render(
        f"https://{shown}"
    )
    assert f'<span class="ellipsis">{shown}</span><span class="invisible">&amp;b</span>' in render(
        f"https://{shown}&b"
    )


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join))
def test_typed_markup_stays_text(text):
    reading = Reading(render(text))
    assert reading.text == text
    assert reading.tags <= {"p", "a", "span"}
    for name, value in reading.attributes:
        assert name in ("href", "class", "rel", "target", "translate")
        assert name != "href" or value.startswith("https://")
