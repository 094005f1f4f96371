import pytest

from chirrup.actions.emoji import add_emoji, remove_emoji
from chirrup.model.emoji import is_unicode_emoji, shortcodes_in
from chirrup.model.errors import Invalid
from tests.support.images import PIXEL_GIF


async def test_an_emoji_is_listed_and_served_until_it_is_removed(server):
    assert await server.anonymous.get("custom_emojis") == []
    await add_emoji(server.core, {"wave": PIXEL_GIF, "cat": PIXEL_GIF}, "Greetings")
    cat, wave = await server.anonymous.get("custom_emojis")
    assert (cat["shortcode"], wave["shortcode"], wave["category"]) == ("cat", "wave", "Greetings")

    image = await server.http.get(wave["url"])
    assert image.content == PIXEL_GIF
    assert image.headers["content-type"] == "image/gif"
    assert image.headers["x-content-type-options"] == "nosniff"
    assert "immutable" in image.headers["cache-control"]

    await remove_emoji(server.core, "wave")
    assert await server.anonymous.get("custom_emojis") == [cat]
    assert (await server.http.get(wave["url"])).status_code == 404


@pytest.mark.parametrize(
    ("shortcode", "image", "cause"),
    [
        ("drawn", b"<svg xmlns='http://www.w3.org/2000/svg'/>", "PNG, GIF or WebP"),
        ("huge", PIXEL_GIF + bytes(256 * 1024), "256 KB"),
        ("two words", PIXEL_GIF, "shortcode must be"),
        ("wave", PIXEL_GIF, "already"),
    ],
    ids=["svg", "huge", "name", "taken"],
)
async def test_one_bad_image_stops_the_whole_batch(server, shortcode, image, cause):
    await add_emoji(server.core, {"wave": PIXEL_GIF})
    with pytest.raises(Invalid, match=cause):
        await add_emoji(server.core, {"good": PIXEL_GIF, shortcode: image})
    assert [each["shortcode"] for each in await server.anonymous.get("custom_emojis")] == ["wave"]


def test_shortcodes_stand_apart_from_words_and_times():
    assert shortcodes_in(":wave: (:cat_2:)\nあ:wave:") == ["wave", "cat_2", "wave"]
    assert shortcodes_in("at 10:30:00, a:bc: :x: std::vector::size") == []


def test_a_unicode_emoji_is_exactly_one():
    scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    family = "\u200d".join("👨👩👧👦")
    assert all(map(is_unicode_emoji, ["👍", "👍🏽", "❤️", "🇵🇹", "1️⃣", scotland, family]))
    assert not any(map(is_unicode_emoji, ["", "a", "1", "👍👍", "👍 ", "👍\u0301"]))
