import pytest

from chirrup.model.errors import Invalid
from chirrup.model.moderation.content_rules import RuleKind
from chirrup.moderation.rule_lists import values_in


def values(kind, text):
    return [value for _, value in values_in(RuleKind(kind), text)]


@pytest.mark.parametrize(
    "text",
    [
        "scam\nfree money\n#ad",
        "\ufeffscam\r\n\r\n  free money \r\n#ad\r\n",
        "scam\rfree money\r#ad",
        "# Our list\n- scam\n2. free money\n• #ad",
        "scam, free money, #ad",
        "```\nword,\nword,why\nscam,a\nfree money,b\n#ad,c\n```",
        "Values,\nword,why\nscam,a\nfree money,b\n#ad,c",
        '"scam",\n"free money",\n"#ad"',
        "Words\nscam;;\nfree money;;\n#ad;;",
        'Banned, 2026\n\nid;Keyword;why\n1;scam;\n2;"free money";"a; b"\n;;\n3;#ad;c',
        "word\twhy\nscam\ta\nword\twhy\nfree money\tb\n#ad",
    ],
)
def test_words_as_people_save_them(text):
    assert values("word", text) == ["scam", "free money", "#ad"]


@pytest.mark.parametrize(
    "text",
    [
        "a.example b.example",
        "127.0.0.1 localhost\n::1 ip6-localhost\n0.0.0.0 a.example # bad\n0.0.0.0\tb.example",
        "[Adblock Plus 2.0]\n! Title: spam\n||a.example^\n||b.example^",
        '#domain,#severity,#public_comment\na.example,suspend,"spam, lots"\nb.example,silence,',
    ],
)
def test_domains_as_they_are_published(text):
    assert values("domain", text) == ["a.example", "b.example"]


def test_what_only_looks_like_syntax_is_kept():
    assert values("word", 'scam\nword\n"well, well"') == ["scam", "word", "well, well"]
    assert values("pattern", 'a{1,2};"b"\n- c|value') == ['a{1,2};"b"', "- c|value"]
    assert values("link", "a.example/x,y#z") == ["a.example/x,y#z"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("scam,high\nspam,low", "Line 1 has several cells"),
        ("word,why\nwell, well,x", "Line 2 has more cells"),
        ('word,why\n"scam,x\nspam,y', "not valid CSV"),
        ("word,why\n", "nothing below it"),
        ("# nothing\n", "empty"),
    ],
)
def test_an_unclear_list_is_refused(text, cause):
    with pytest.raises(Invalid, match=cause):
        values("word", text)
