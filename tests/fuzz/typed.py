"""Targets for what people type, and what apps send."""

import tempfile
from contextlib import suppress
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from chirrup.api import body
from chirrup.api.paging import Paging
from chirrup.api.params import convert
from chirrup.api.routing import all_routes
from chirrup.archives.texts import text_of, with_handles_abroad
from chirrup.model import clock, keywords
from chirrup.model.csv_tables import clean_id
from chirrup.model.dates import order_of, parse_date
from chirrup.model.errors import Refusal
from chirrup.model.ids import MAX_ID
from chirrup.model.markup import local_name, to_html
from chirrup.model.moderation.content_rules import ContentRule, RuleKind
from chirrup.model.names import words_of
from chirrup.model.settings import FILE_NAME, load_settings
from chirrup.model.text import Kind, count_characters, find_entities, post_length, tags_in
from chirrup.moderation.folding import readings
from chirrup.moderation.rule_lists import values_in
from chirrup.moderation.rulebook import Rulebook
from chirrup.moderation.spelling import key_of
from chirrup.reads.ranked import Place
from chirrup.search import parsing
from chirrup.search.analysis import terms_of, tokens_of
from tests.fuzz.targets import target

HERE = "https://here.example"
POST = "RT@ada: <b>#Café</b> & @ben@here.example\n\n"
POST += "https://a.example/x_(y)?q='1'&r=2 ＃語 @cy@b.example"
POST_PIECES = "@¦#¦＠¦＃¦@ada¦@rt¦#a¦http://¦http://a.bc/¦://¦a.¦xn--¦)¦·¦@here.example¦&lt;¦RT"


class Page(HTMLParser):
    """What a browser would show of a post."""

    shown = ""

    def handle_starttag(self, tag, attrs):
        assert tag in ("p", "br", "a", "span")
        assert dict(attrs).keys() <= {"href", "target", "rel", "translate", "class"}
        assert dict(attrs).get("href", HERE).lower().startswith(("http://", "https://"))

    def handle_data(self, data):
        self.shown += data


@cache
def _scratch():
    return tempfile.TemporaryDirectory()


def saved(data, name="file"):
    path = Path(_scratch().name) / name
    path.unlink(missing_ok=True)  # to overwrite it would wait for the disk
    path.write_bytes(data)
    return path


@target(POST, pieces=POST_PIECES)
def post(text):
    entities = find_entities(text)
    edges = [0, *(edge for each in entities for edge in (each.start, each.end)), len(text)]
    assert edges == sorted(edges)
    assert bool(text) <= count_characters(text) <= len(text)
    assert bool(text) <= post_length(text, entities)
    assert all(tags_in(entities))
    page = Page()
    page.feed(to_html(text, entities, [], HERE))
    page.close()
    assert page.shown.replace("＃", "#") == text.replace("\n", "").replace("＃", "#")


@target(POST, pieces=POST_PIECES)
def imported_handles(text):
    moved = with_handles_abroad(text, find_entities(text), "old.example", "here.example")
    mentions = [each for each in find_entities(moved) if each.kind is Kind.MENTION]
    assert not any(local_name(each, HERE) for each in mentions)


@target(
    '<p>a &amp; &#98;<br><a href="https://a.example/@b">@<span>b</span></a></p><ul><li>&#x63;',
    pieces='<a href="http://a.bc">¦</a>¦<p>¦<a ¦href=¦&#¦&#x¦&amp¦;¦<!--',
)
def html(text):
    text_of(text).encode()


@target(
    '"naïve 東京" -cats #tag from:@ada@here.example has:media lang:en-gb after:2024-02-01',
    pieces="before:¦during:¦9999-12-31¦0001-1-1¦from:¦lang:¦-aa¦«¦#¦in:library¦sort:relevance",
)
def search(text):
    query = parsing.parse(text, "here.example")
    assert 0 <= query.above <= MAX_ID
    assert 0 <= query.below <= MAX_ID
    assert len(query.texts) <= parsing.MOST_TEXTS
    assert terms_of(text, "en")[0].split() == " ".join(t.word for t in tokens_of(text)).split()
    words_of(text)


@cache
def _params_types():
    return list(dict.fromkeys(route.params for route in all_routes() if route.params))


def _convert_for_every_route(values):
    for params_type in _params_types():
        if not values.keys().isdisjoint(params_type.__struct_encode_fields__):
            with suppress(Refusal):
                repr(convert(values, params_type)).encode()


@target(
    "status=a&poll[options][]=b&poll[expires_in]=300&media_ids[]=1&sensitive=on&limit=5",
    "keywords_attributes[][keyword]=a&fields_attributes[0][name]=b&source[privacy]=public",
    pieces="[]¦[0]¦[a]¦]¦=¦&a=¦&poll¦&id[]=¦%ff¦%00¦%5B¦e999¦nan¦+",
)
def form(text):
    _convert_for_every_route(body.parse_form(text))


@target(
    b'{"status":"a","poll":{"options":["b"],"expires_in":300},"media_ids":[1],"limit":5}',
    pieces='null¦true¦[]¦{}¦]¦}¦{"a":¦1e999¦e99¦\\ud83d¦\\u0000¦\udcff',
)
def json_body(data):
    _convert_for_every_route(body._parse_json(data))


@target("1" * 18, "1798877258000000" + "31234" + "0117891219980288000")
def cursor(text):
    paging = convert({"max_id": text, "min_id": text}, Paging)
    assert 0 <= paging.span().above <= MAX_ID
    if paging.max_id:
        place = Place.parse(paging.max_id)
        assert all(0 <= each <= MAX_ID for each in (*place, place.all_shown_from))


@target(
    "2024-02-01T09:30:00.5+01:00",
    "Thu Feb 01 09:30:00 +0000 2024",
    "13/02/2024 9:30 pm GMT+2",
    "1706779800.5",
    "0001-01-01T01:00:00+01:00",
    pieces="9999¦Z¦+¦T¦h¦m¦EST¦May¦nan¦inf¦1e9¦1 ¦1.",
)
def date(text):
    moment = parse_date(text, order_of([text]))
    assert parse_date(clock.iso(moment)) == moment


@target(
    "# list\nspam*\n- two words\n",
    'domain,note\n"a.example",x\n',
    "0.0.0.0 a.example\n||xn--bcher-kva.example^ # x\nhttps://a[.]example/b%20c?d=1\n",
    "(?i)fr[e3]{2,}\\b|\\pL+x\n",
    pieces="word¦link¦pattern¦;¦|¦#¦::¦xn--¦www.¦?¦%2f¦%ff¦。¦\\C¦\\Q¦{999}¦)¦$¦^",
)
def rule_list(text):
    for kind in RuleKind:
        with suppress(Refusal):
            for _, value in values_in(kind, text)[:3]:
                rule = ContentRule(1, kind, value, key=key_of(kind, value))
                breaches = Rulebook([rule]).breaches([value, "é 語"][: 1 + (kind == "pattern")])
                assert breaches or kind is not RuleKind.WORD


@cache
def _rulebook():
    values = zip(RuleKind, ("spam", r"fr[e3]+\b", "a.example", "b.example/c?d=1"), strict=True)
    return Rulebook([ContentRule(n, *each, key=key_of(*each)) for n, each in enumerate(values)])


@target("ѕрам fr3e Ｓ\u200bpam a。example b.example/%63?d=1", pieces="о¦ο¦ᴀ¦a.example¦%cc%81%cc%96")
def folding(text):
    assert 1 <= len(readings(text)) <= 4
    assert _rulebook().breaches([f"{text} spam"])


@target("Straße ’Ａ’ ❤️", "1,234,567", "1.500E+3", pieces=",000¦E+¦.0")
def keyword_and_id(text):
    keywords.words_in_order(keywords.fold(text))
    clean_id(text)


@target(
    'url = "https://a.example:8443"\nmedia_url = "https://b.example/c"\nlink_cards = "on"\n',
    'smtp_url = "smtp://a:b@c:25"\ntrusted_proxies = "10.0.0.0/8"\nrate_limit_scale = 1.5\n',
    "max_follows = 5\ntitle = 'a'\nregistrations = 'open'\n",
    pieces="]¦=¦{a=¦a.¦nan¦inf¦0x¦1979-05-27¦\\n¦\\u0000¦℀¦[::1]",
)
def settings(text):
    path = saved(text[:5000].encode(), FILE_NAME)  # tomllib is quadratic in a key's dots
    found = load_settings(path.parent)
    for url in found.url, found.media_base:
        assert url.isprintable()
        assert url.isascii()  # it goes into headers
        assert urlsplit(url).hostname
        assert (urlsplit(url).port or 0) < 2**16
    assert found.domain
    msgspec.msgpack.encode(msgspec.structs.astuple(found)[1:])  # every number fits 64 bits
