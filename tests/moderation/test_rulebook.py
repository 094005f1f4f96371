import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chirrup.model.errors import Invalid
from chirrup.model.moderation.content_rules import ContentRule, RuleAction, RuleKind
from chirrup.moderation.rulebook import Rulebook
from chirrup.moderation.spelling import key_of


def rule(kind, value, id=1, action=RuleAction.REPORT):
    return ContentRule(id, RuleKind(kind), value, action, key=key_of(RuleKind(kind), value))


# A rule, the texts that break it, and the texts that do not.
CASES = [
    (
        ("word", "scam"),
        [
            *(
                "a SCAM!",
                "#scam",
                "_scam_",
                "scam's",
                "scam™",
                "sc\u200bam",
                "s\u00adcam",
                "s\x01cam",
            ),
            *("ｓｃａｍ", "𝐬𝐜𝐚𝐦", "ⓢⓒⓐⓜ", "🅢🅒🅐🅜", "ꜱᴄᴀᴍ", "s̶c̶a̶m̶", "s\u0351\u0316\u0352cam"),
            *("sсаm", "a ЅСАМ", "scαm", "это sсam", "これはscamです", "a\u3164scam", "\u202escam"),
        ],
        ["scampi", "descam", "scam2", "scamé", "scarn", "s cam", "scám", "scam\u200bpi"],
    ),
    (("word", "cop"), ["a сор car", "cоp"], ["сор", "вынести сор из избы", "iPhone и сор"]),
    (("word", "сор"), ["СОР", "вынести cоp"], ["the cop", "сорт"]),
    (("word", "спам"), ["cпaм", "CПAM"], ["spam"]),
    (("word", "het"), [], ["he said нет"]),
    (("word", "λόγος"), ["ΛΌΓΟΣ", "λόγoς"], ["λόγοι"]),
    (("word", "ano"), ["ANO"], ["año", "an\u0303o"]),
    (("word", "año"), ["AÑO", "an\u0303o"], ["ano"]),
    (("word", "sik"), ["SİK"], ["sık"]),
    (("word", "việt"), ["vie\u0323\u0302t"], ["viết"]),
    (("word", "نصب"), ["هذا نصـــب", "نَصْب"], ["منصب"]),
    (("word", "कम"), ["बहुत कम है"], ["कमी", "काम"]),
    (("word", "詐欺"), ["これは詐欺です", "詐\u200b欺"], ["詐 欺"]),
    (("word", "スパム"), ["ｽﾊﾟﾑです"], ["スハム"]),
    (("word", "โกง"), ["เขาโกงเงิน"], []),
    (("word", "사기*"), ["사기를"], ["복사기"]),
    (("word", "*coin"), ["Dogecoin", "coin"], ["coins"]),
    (("word", "f*ck"), ["F*CK"], ["flick"]),
    (("word", "free  money"), ["FREE\nmoney", "free\u00a0money"], ["free moneybox"]),
    (("word", "c++"), ["I like C++."], ["c", "abc++"]),
    (("word", "🍆"), ["a🍆\ufe0f"], ["🍅"]),
    (
        ("domain", "https://www.Evil.com/"),
        [
            *(
                "https://evil.com/x",
                "see evil.com.",
                "a.b.EVIL.com:8080",
                "me@evil.com",
                "еvil.com",
            ),
            *("https://good.org@evil.com", "请访问evil.com了解", "http://evil。com", "evil%2Ecom"),
        ],
        [
            "notevil.com",
            "not-evil.com",
            "evil.com.au",
            "evil.community",
            "evil.com-x.org",
            "évil.com",
        ],
    ),
    (("domain", "bücher.example"), ["http://xn--bcher-kva.example"], ["bucher.example"]),
    (("domain", "xn--e1afmkfd.xn--p1ai"), ["https://ПРИМЕР.рф/a"], ["непример.рф"]),
    (("domain", "аpple.com"), ["аpple.com", "https://xn--pple-43d.com"], ["apple.com"]),
    (
        ("link", "hxxps://news[.]example/fake/?utm_source=a#top"),
        ["http://www.news.example/fake?x=1", "news.example/fake/2", "news.example/%66ake."],
        ["news.example/fakes", "news.example/fake-or-not", "news.example", "goodnews.example/fake"],
    ),
    (
        ("link", "https://video.example/watch?v=abc"),
        ["(https://video.example/watch?t=3&v=abc)."],
        ["video.example/watch?v=abcd", "video.example/watch"],
    ),
    (("pattern", r"\bwin \$\d{3,}"), ["WIN  $500", "wіn $５００"], ["twin $500", "win $50"]),
    (("pattern", r"^straße$"), ["Straße"], ["die Straße"]),
    (("pattern", r"(a+)+$"), ["b" + "a" * 5000], ["a" * 5000 + "b"]),
]


@pytest.mark.parametrize(("spec", "breaking", "innocent"), CASES, ids=[str(c[0]) for c in CASES])
def test_what_a_rule_matches(spec, breaking, innocent):
    book = Rulebook([rule(*spec)])
    assert [text for text in breaking + innocent if book.breaches([text])] == breaking


def test_no_match_reaches_from_one_part_into_the_next():
    book = Rulebook([rule("word", "free money"), rule("pattern", r"free\s+money", 2)])
    assert not book.breaches(["free", "money"])


def test_overlapping_rules_all_match_with_the_strictest_first():
    rules = [rule("word", "free"), rule("word", "free money", 2, RuleAction.REJECT)]
    found = Rulebook(rules).breaches(["Free money, free money"])
    assert [(each.rule.id, each.excerpt) for each in found] == [(2, "free money"), (1, "free")]


def test_more_patterns_than_one_filter_holds():
    words = [f"{number * 7919 % 100_003:x}q{number}z" for number in range(30_000)]
    rules = [rule("pattern", "|".join(words[id::500]), id) for id in range(500)]
    assert [each.rule.id for each in Rulebook(rules).breaches([f"a {words[-1]}"])] == [499]


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("word", "\u200b *", "blank"),
        ("word", "a" * 1001, "at most"),
        ("pattern", "(?<=a)b", "look-around"),
        ("pattern", "a*", "every post"),
        ("pattern", r"\pL{900}", "too large"),
        ("domain", "com", "not a domain"),
        ("domain", "a.example/page", "is a link"),
        ("link", "two words.example", "not a link"),
    ],
)
def test_a_useless_rule_is_refused(kind, value, cause):
    with pytest.raises(Invalid, match=cause):
        rule(kind, value)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(RuleKind), st.text(max_size=12), st.sampled_from(["", ".example"]))
def test_any_value_is_refused_or_compiles_and_a_word_matches_itself(kind, text, ending):
    try:
        book = Rulebook([rule(kind, text + ending)])
    except Invalid:
        return
    found = book.breaches([text + ending])
    assert found or kind is not RuleKind.WORD
