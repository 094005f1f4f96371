import asyncio
import io
import os
import re
import struct
import subprocess
import sys
from fractions import Fraction

import av
import pytest
from PIL import Image, ImageOps

from chirrup.actions import conversion
from chirrup.backends import children
from chirrup.media.decoders import FOR_PICTURES, FOR_SLOW_VIDEO, Decoders
from chirrup.media.orders import Order
from chirrup.model.errors import Invalid
from chirrup.model.media import Stage
from tests.support.media import (
    BLUE,
    GREEN,
    PLACE,
    QUARTERS,
    RED,
    WHITE,
    animation,
    download,
    encoded,
    image_at,
    picture,
    quartered,
    quarters_of,
    recording,
    send,
    stored_files,
    upload,
)
from tests.support.process import environment

FRAGMENTED = {"movflags": "frag_keyframe+empty_moov"}


@pytest.fixture
async def ann(server):
    return await server.person("ann")


def played(content):
    return av.open(io.BytesIO(content))


def colours(frame):
    return quarters_of(frame.to_image())


async def test_video_becomes_h264_and_aac_that_starts_at_once_and_names_no_place(server, ann):
    for kinds in (
        ("mp4", "libx264", "aac"),
        ("mov", "libx264", "pcm_s16le"),
        ("mov", "libx265", "aac"),
        ("webm", "libvpx", "libopus"),
        ("webm", "libvpx-vp9", "libopus"),
        ("matroska", "libx264", "libopus"),
    ):
        sent = recording(*kinds)
        assert PLACE.encode() in sent
        media = await upload(ann, sent)

        made = await download(server, media["url"])
        assert PLACE.encode() not in made
        assert b"loci" not in made
        assert made.index(b"moov") < made.index(b"mdat")
        assert [each.codec_context.name for each in played(made).streams] == ["h264", "aac"], kinds
        assert [colours(each) for each in played(made).decode(video=0)] == [QUARTERS] * 5
        assert sum(each.samples for each in played(made).decode(audio=0)) >= 24_000
        assert quarters_of(await image_at(server, media["preview_url"])) == QUARTERS
        original = media["meta"]["original"]
        assert (media["type"], original["size"], original["frame_rate"]) == (
            "video",
            "64x32",
            "10/1",
        )
        assert original["duration"] == pytest.approx(0.5, abs=0.05)
    assert not [path for path in stored_files(server) if PLACE.encode() in path.read_bytes()]


async def test_h264_is_not_encoded_again(server, ann):
    def packets(content):
        return [bytes(packet) for packet in played(content).demux(video=0)]

    sent = recording("mov")

    first, *rest = packets(await download(server, (await upload(ann, sent))["url"]))

    assert rest == packets(sent)[1:]
    assert packets(sent)[0].endswith(first)


async def test_a_place_noted_between_frames_is_dropped(server, ann):
    sent = recording().replace(b"H.264/MPEG-4 AVC c", PLACE.encode())  # in the encoder's own note
    assert PLACE.encode() in bytes(next(played(sent).demux(video=0)))

    made = await download(server, (await upload(ann, sent))["url"])

    assert PLACE.encode() not in made
    assert next(played(made).demux(video=0)).is_keyframe


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
async def test_a_phone_held_upright(server, ann, codec):
    media = await upload(ann, recording(video=codec, rotation=-90))

    frame = next(played(await download(server, media["url"])).decode(video=0))
    shown = frame.to_image().rotate(frame.rotation, expand=True)
    for image in shown, await image_at(server, media["preview_url"]):
        assert (image.size, quarters_of(image)) == ((32, 64), [BLUE, RED, WHITE, GREEN])
    assert media["meta"]["original"]["size"] == "32x64"


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
async def test_every_turn_and_mirror(server, ann, codec):
    for rotation, mirrored in (90, False), (180, False), (0, True), (90, True), (-90, True):
        shown = quartered().rotate(rotation, expand=True)
        expected = quarters_of(ImageOps.mirror(shown) if mirrored else shown)

        media = await upload(ann, recording(video=codec, rotation=rotation, mirrored=mirrored))

        assert quarters_of(await image_at(server, media["preview_url"])) == expected
        assert media["meta"]["original"]["size"] == ("32x64" if rotation % 180 else "64x32")


@pytest.mark.parametrize("video", ["libx264", None])
async def test_what_was_trimmed_off_a_clip_is_gone(server, ann, video):
    """A phone trims by noting which part to play: here the second of four seconds."""
    sent = bytearray(recording("mov", video, frames=40))
    [one_second] = struct.unpack_from(">I", sent, sent.index(b"mvhd") + 16)
    for clock, edits in zip(re.finditer(b"mdhd", sent), re.finditer(b"elst", sent), strict=True):
        [per_second] = struct.unpack_from(">I", sent, clock.end() + 12)
        _, start = struct.unpack_from(">II", sent, edits.end() + 8)
        struct.pack_into(">II", sent, edits.end() + 8, one_second, start + per_second)

    made = await download(server, (await upload(ann, bytes(sent)))["url"])

    *pictures, sound = played(made).streams
    assert [each.frames for each in pictures] == ([10] if video else [])
    assert sound.frames * 1024 / 48_000 == pytest.approx(1, abs=0.1)
    assert played(made).duration == pytest.approx(1_000_000, abs=100_000)


async def test_a_gif_plays_at_the_speed_that_browsers_give_it(server, ann):
    media = await upload(ann, animation("GIF", duration=[10, 20, 10]))

    made = played(await download(server, media["url"]))
    assert [round(each.time, 2) for each in made.decode(video=0)] == [0, 0.1, 0.12]
    assert media["meta"]["original"]["duration"] == 0.22


async def test_sound_of_any_format_may_start_with_an_id3_tag(server, ann):
    tag = b"ID3\3\0\0\0\0\0\x11TIT2\0\0\0\7\0\0\0secret"
    for format, codec in ("adts", "aac"), ("flac", "flac"):
        media = await upload(ann, tag + recording(format, None, codec))

        assert media["meta"]["original"]["duration"] == pytest.approx(0.5, abs=0.05)
        assert b"secret" not in await download(server, media["url"])


async def test_tags_need_not_be_utf_8(ann):
    sent = recording().replace(PLACE.encode(), "é".encode("latin-1") * len(PLACE))

    assert (await upload(ann, sent))["type"] == "video"


async def test_a_clip_does_not_wait_for_a_film_of_the_same_claim(server, ann, monkeypatch):
    monkeypatch.setattr(conversion, "_CLAIMS", 1)
    film = recording(audio=None, frames=2, rate=Fraction(1, 400))
    await send(ann, film)
    clip = (await send(ann, recording())).json()["id"]
    begun = asyncio.Event()

    async def never_finish(order):
        begun.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(FOR_SLOW_VIDEO, "run", never_finish)
    slow = asyncio.create_task(conversion.convert_next(server.core, Stage.SLOW_QUEUE))
    await asyncio.wait_for(begun.wait(), 10)
    await conversion.convert_next(server.core, Stage.QUICK_QUEUE)
    slow.cancel()
    await asyncio.wait([slow])

    assert (await ann.call("GET", f"media/{clip}")).status_code == 200


async def test_what_a_crash_left_goes_without_another_upload(server):
    for name in "abandoned", "in use":
        (folder := server.core.settings.data / "scratch" / name).mkdir(parents=True)
        (folder / "file").write_bytes(b"as it was sent")
    for path in folder.with_name("abandoned"), folder.with_name("abandoned") / "file":
        os.utime(path, (0, 0))

    await server.run_jobs()

    assert stored_files(server) == [folder / "file"]


async def test_large_fast_and_hdr_video_is_brought_down(server, ann):
    hdr = {"pix_fmt": "yuv420p10le", "color_trc": 18, "color_primaries": 9, "colorspace": 9}
    large, fast, bright = [
        played(await download(server, (await upload(ann, sent))["url"])).streams.video[0]
        for sent in (
            recording(video="mpeg4", size=(2560, 1440), frames=1),
            recording(rate=240, frames=48),
            recording(video="libx265", frames=1, **hdr),
        )
    ]
    large, bright = large.codec_context, bright.codec_context
    assert large.width * large.height <= 1920 * 1088
    assert large.width / large.height == pytest.approx(16 / 9, abs=0.01)
    assert fast.frames == pytest.approx(0.2 * 60, abs=1)
    assert (bright.pix_fmt, bright.color_trc, bright.color_primaries) == ("yuv420p", 1, 1)


async def test_animations_stay_animated(server, ann):
    for format in "GIF", "PNG", "AVIF":
        media = await upload(ann, animation(format, duration=[100, 200, 700]))

        made = played(await download(server, media["url"]))
        frames = [(round(each.time, 2), colours(each)[0]) for each in made.decode(video=0)]
        assert (media["type"], frames) == ("gifv", [(0, RED), (0.1, GREEN), (0.3, BLUE)]), format
        assert made.duration == 1_000_000


async def test_what_is_transparent_in_an_animation_turns_white(server, ann):
    frames = [Image.new("RGBA", (16, 16), (number, 0, 0, 0)) for number in (0, 1)]
    media = await upload(ann, encoded(frames[0], "PNG", save_all=True, append_images=frames[1:]))

    assert media["type"] == "gifv"
    assert quarters_of(await image_at(server, media["preview_url"])) == [WHITE] * 4


async def test_a_browsers_recording_states_no_duration(ann):
    media = await upload(ann, recording("webm", "libvpx", "libopus", options={"live": "1"}))

    assert media["meta"]["original"]["duration"] == pytest.approx(0.5, abs=0.05)


async def test_audio(server, ann):
    for format, codec, ending in (
        ("mp3", "libmp3lame", "mp3"),
        ("ipod", "aac", "m4a"),
        ("adts", "aac", "m4a"),
        ("ogg", "libopus", "m4a"),
        ("webm", "libopus", "m4a"),
        ("flac", "flac", "m4a"),
        ("wav", "pcm_s16le", "m4a"),
    ):
        media = await upload(ann, recording(format, None, codec))

        made = await download(server, media["url"])
        assert (media["type"], media["url"][-3:], media["preview_url"]) == ("audio", ending, None)
        assert PLACE.encode() not in made
        frames = list(played(made).decode(audio=0))
        assert sum(each.samples for each in frames) == pytest.approx(24_000, abs=2500), format
        assert frames[5].to_ndarray().max() > 0.2


async def test_v2_answers_at_once_and_the_video_is_posted_when_ready(server, ann):
    response = await send(ann, recording(), description="Waves", thumbnail=picture("PNG", 50, 50))
    id = response.json()["id"]
    assert (response.status_code, response.json()["url"]) == (202, None)
    assert (await ann.call("GET", f"media/{id}")).status_code == 206
    assert "not finished" in (await ann.call("POST", "statuses", media_ids=[id])).text
    await ann.call("PUT", f"media/{id}", description="Surf")

    await server.restart()
    await server.run_jobs()

    [media] = (await ann.post(media_ids=[id]))["media_attachments"]
    assert media == await ann.get(f"media/{id}")
    assert (media["description"], media["meta"]["small"]["size"]) == ("Surf", "50x50")
    assert sorted(path.suffix for path in stored_files(server)) == [".mp4", ".png"]


async def test_a_new_thumbnail_replaces_the_poster(server, ann):
    media = await upload(ann, recording())

    files = {"thumbnail": ("a", picture(width=30, height=30))}
    changed = (await ann.request("PUT", f"media/{media['id']}", files=files)).json()

    assert (await image_at(server, changed["preview_url"])).size == (30, 30)
    assert (await server.http.get(media["preview_url"])).status_code == 404
    assert changed["url"] == media["url"]


async def test_bad_video_is_refused_before_it_is_queued(server, ann):
    whole = [
        recording(frames=30),
        recording(frames=30, options=FRAGMENTED),
        recording("webm", "libvpx", "libopus", frames=30),
        recording("flac", None, "flac", frames=30),
        recording("mp3", None, "libmp3lame", frames=30),
        recording("wav", None, "pcm_s16le"),
        recording("ogg", None, "libopus", frames=30),
        recording("adts", None, "aac", frames=30),
    ]
    for content, cause in (
        *((file[: len(file) * 2 // 3], "truncated") for file in whole),
        (recording(audio=None, frames=30, rate=Fraction(1, 60)), "limit of 20 minutes"),
        (recording(frames=50, rate=500), "frames a second, over the limit of 250"),
        (recording("mov", "mjpeg", None, frames=1, size=(8192, 4400), pix_fmt="yuvj420p"), "8K"),
        (recording("matroska", "ffv1"), "codec that is not accepted"),
        (b"ID3\3\0\0\0\0\0\0#EXTM3U\n#EXTINF:1,\nother.ts\n", "truncated or damaged"),
    ):
        response = await send(ann, content)
        assert response.status_code == 422, cause
        assert cause in response.json()["error"]
    assert stored_files(server) == []


async def test_a_conversion_whose_process_dies_is_tried_again_but_not_for_ever(
    server, ann, monkeypatch
):
    ask, deaths = children._Child.ask, 0

    def die(child, order):
        nonlocal deaths
        if order.task == "convert" and deaths:
            deaths -= 1
            child.process.kill()
            child.process.wait()
        return ask(child, order)

    monkeypatch.setattr(children._Child, "ask", die)
    for deaths, status in (3, 422), (1, 200):  # noqa: B007
        id = (await send(ann, recording())).json()["id"]
        await server.run_jobs()
        assert (await ann.call("GET", f"media/{id}")).status_code == status
    assert sorted(path.suffix for path in stored_files(server)) == [".jpg", ".mp4"]


async def test_a_child_is_stopped_at_its_time_limit(tmp_path):
    never_written = tmp_path / "pipe"
    os.mkfifo(never_written)

    with pytest.raises(Invalid, match="takes more than 1 seconds"):
        await Decoders(1, 0).run(Order("take", str(never_written), str(tmp_path), 1))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
async def test_a_child_is_held_to_its_memory(tmp_path, monkeypatch):
    source = tmp_path / "source"
    source.write_bytes(picture(width=8000, height=6000, progressive=True, subsampling=0))
    order = Order("take", str(source), str(tmp_path), 60)
    assert (await FOR_PICTURES.run(order)).rendition.width == 2000

    monkeypatch.setattr(children, "MEMORY_BYTES", 200 * 2**20)
    with pytest.raises(Invalid, match="too much memory"):
        await Decoders(1, 0).run(order)


def test_the_server_itself_loads_no_decoder():
    code = """
import sys
import chirrup.cli.asgi
from chirrup.model.packages import import_all
for package in "api.routes", "derived", "cli.commands":
    import_all(f"chirrup.{package}")
assert not {"av", "pyvips"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], env=environment({}), check=True)
