"""What counts as the same word."""

import random

from bench.plain_search import ScannedPost, random_question
from tests.support.images import PIXEL_GIF
from tests.support.search import all_found, found, use_tiny_slices

# A post, its language, queries that find it, and queries that do not.
CASES = [
    ("한글은 아름답다", "ko", ["한글", "아름", "글은"], ["한국", "은아"]),
    ("東京タワーに行きました。京", "ja", ["東京", "タワー", "ﾀﾜｰ", "行", "行き"], ["京都", "た京"]),
    ("我喜欢Python编程", "zh-TW", ["喜欢", "python", "欢python编"], ["喜编"]),
    ("ฉันชอบกินข้าวผัดน้ำ", "th", ["ข้าว", "ชอบกิน", "น้ำ"], ["ขาว"]),
    ("Ma #vidéo préférée", "fr", ["video", "VIDÉO", "#video", "préférés", "#Vide\u0301o"], ["#ma"]),
    ("She was running with foxes", "en", ["run", "fox", "runs FOX", '"running"'], ['"run"']),
    ("No language, but walked", None, ["walking", "language:und walk"], ["language:en walk"]),
    ("Die Häuser an der Straße", "de", ["haus", "hauser", "STRASSE"], ["häuschen"]),
    ("Красивые ёлки", "ru", ["красивая", "елки", "ЁЛКА"], ["краски"]),
    ("الْكِتَابُ جميـــل", "ar", ["الكتاب", "كتاب", "جميل"], ["قلم"]),
    ("Ｆｕｌｌ width İstanbul Łódź", "tr", ["full", "istanbul", "lodz"], ["widths"]),
    ("Cola™ isn’t soft\u00adware 🎉🇫🇮", "en", ["cola", "isn't", "software", "🎉", "🇫🇮"], ["🇫🇷"]),
    ("see https://example.org/birds_eye", "en", ["example.org", "birds_eye"], ["org.example"]),
    ("I don’t, but we'll", "en", ["dont", "DON'T", "but dont"], ["well", '"dont"', "but -dont"]),
    ("youre kind", "en", ["you're", "you’re kind"], ["you", '"you\'re"']),
    ("a" * 400, "en", ["a" * 400], ["aaa"]),
    ("baked tarts", "sw", ["tarts"], ["tart", "baking"]),
]


async def test_words_in_many_scripts(server):
    ada, bob = await server.people("ada bob")
    posts = [await ada.post(text, language=language) for text, language, *_ in CASES]
    await server.settle()
    wrong = [
        (query, is_expected)
        for post, (_, _, finding, missing) in zip(posts, CASES, strict=True)
        for queries, is_expected in ((finding, True), (missing, False))
        for query in queries
        if (post["id"] in await found(bob, query)) != is_expected
    ]
    assert wrong == []
    [status] = (await bob.get("/api/v2/search", q="video"))["statuses"]
    assert "vidéo" in status["content"]


async def test_a_stop_word_is_optional_only_in_its_own_language(server):
    ada = await server.person("ada")
    german = await ada.post("Katzen", language="de")
    english = await ada.post("Katzen never die", language="en")
    await ada.post("Katzen live on", language="en")
    question = await ada.post("to be or not to be", language="en")
    await server.settle()
    assert await found(ada, "die katzen") == [english["id"], german["id"]]
    assert await found(ada, "the katzen die") == [english["id"]]
    assert await found(ada, "not to be") == await found(ada, '"or not"') == [question["id"]]
    assert await found(ada, '"the" katzen') == []


async def test_warnings_and_poll_options_are_searched(server):
    ada = await server.person("ada")
    poll = {"options": ["green apples", "pears"], "expires_in": 600}
    post = await ada.post("Pick one", spoiler_text="fruit spoilers", poll=poll)
    await server.settle()
    for query in ("spoiler", '"green apples"', "pear pick fruit"):
        assert await found(ada, query) == [post["id"]]
    assert await found(ada, '"one fruit"') == await found(ada, '"apples pears"') == []


async def test_alt_text_is_searched_and_follows_edits(server):
    ada = await server.person("ada")
    upload = await ada.request(
        "POST",
        "/api/v2/media",
        files={"file": ("a.gif", PIXEL_GIF)},
        data={"description": "two herons"},
    )
    id = upload.json()["id"]
    post = await ada.post("look", media_ids=[id])
    await ada.post("look, no picture")
    await server.settle()
    assert await found(ada, "heron") == await found(ada, "look has:media") == [post["id"]]
    change = {"media_ids": [id], "media_attributes": [{"id": id, "description": "one egret"}]}
    await ada.ok("PUT", f"statuses/{post['id']}", status="look", **change)
    await server.settle()
    assert (await found(ada, "heron"), await found(ada, "egret")) == ([], [post["id"]])


async def test_search_gives_what_a_plain_scan_gives(server):
    vocabulary = "the die la cat cats run running Häuser haus café CAFE casas casa war l'été 42"
    chance = random.Random(7)
    use_tiny_slices(server, 20, 60)
    ada = await server.person("ada")
    posts = []
    for number in range(70):
        text = " ".join(chance.choices(vocabulary.split(), k=chance.randint(1, 6)))
        language = chance.choice(["en", "de", "es", "fr", None])
        posts.append(ScannedPost((await ada.post(text, language=language))["id"], text, language))
        if number % 25 == 24:
            await server.settle()
            await server.run_jobs()
    await server.settle()
    for _ in range(60):
        asked = random_question(chance, *chance.sample(posts, 2))
        expected = [post.id for post in reversed(posts) if post.matches(asked)]
        assert await all_found(ada, asked.typed()) == expected, asked
