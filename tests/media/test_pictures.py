import io
import math
import struct
import zlib

import pillow_heif
import pytest
import pyvips
from PIL import ExifTags, Image, ImageOps

from chirrup.media.child import blurhash
from tests.support.media import (
    BLUE,
    GREEN,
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

SIZES = ("url", "preview_url", "thumbnail_url")
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF")


@pytest.fixture
async def ann(server):
    return await server.person("ann")


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags[ExifTags.Base.Artist] = "A secret name"
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 51.0, 30.0)
    return tags.tobytes()


async def test_each_format_comes_out_upright_and_without_metadata(server, ann):
    for format in FORMATS[:-1]:
        sent = picture(format, exif=exif(6), xmp=b"<x>A secret place</x>", quality=95)
        response = await send(ann, sent)
        assert response.status_code == 200, (format, response.text)
        media = response.json()

        assert media["type"] == "image"
        assert media["meta"]["original"]["size"] == media["meta"]["small"]["size"] == "20x40"
        for size in SIZES:
            image = await image_at(server, media[size])
            assert image.format == ("PNG" if format == "PNG" else "JPEG")
            assert (image.size, quarters_of(image)) == ((20, 40), [BLUE, RED, WHITE, GREEN]), format
            assert not image.getexif()
            assert b"secret" not in await download(server, media[size])


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
async def test_every_orientation(server, ann, format):
    for orientation in range(1, 9):
        expected = Image.open(io.BytesIO(picture(exif=exif(orientation), quality=95)))
        media = await upload(ann, picture(format, exif=exif(orientation), quality=95))
        made = await image_at(server, media["url"])
        assert quarters_of(made) == quarters_of(ImageOps.exif_transpose(expected)), orientation


async def test_a_heic_of_tiles_as_phones_make_it(server, ann):
    file = io.BytesIO()
    pillow_heif.from_pillow(quartered(300, 200)).save(file, tile_size=128, exif=exif(6))
    assert b"grid" in file.getvalue()

    image = await image_at(server, (await upload(ann, file.getvalue()))["url"])

    assert (image.size, quarters_of(image)) == ((200, 300), [BLUE, RED, WHITE, GREEN])


async def test_a_large_photo_gets_three_sizes(server, ann):
    media = await upload(ann, picture(width=4032, height=3024))

    sizes = [(await image_at(server, media[size])).size for size in SIZES]
    assert sizes == [(2016, 1512), (1024, 768), (400, 300)]
    assert [media["meta"][name]["size"] for name in ("original", "small", "thumbnail")] == [
        f"{width}x{height}" for width, height in sizes
    ]


async def test_a_long_screenshot_keeps_every_pixel(server, ann):
    media = await upload(ann, picture("PNG", 400, 4000))

    assert (await image_at(server, media["url"])).tobytes() == quartered(400, 4000).tobytes()


async def test_colours_are_converted_to_srgb(server, ann):
    colour = (200, 100, 50)
    srgb = (pyvips.Image.black(16, 16) + colour).cast("uchar").copy(interpretation="srgb")
    wide = srgb.icc_transform("p3", input_profile="srgb")
    assert math.dist(wide(0, 0), colour) > 15
    as_pillow = Image.frombytes("RGB", (16, 16), bytes(wide.write_to_memory()))
    files = [
        encoded(as_pillow, format, icc_profile=wide.get("icc-profile-data"), quality=100)
        for format in FORMATS[:-1]
    ]
    files.append(srgb.icc_transform("cmyk", input_profile="srgb").jpegsave_buffer(Q=100))
    files.append(srgb.colourspace("rgb16").pngsave_buffer(bitdepth=16))
    for number, file in enumerate(files):
        image = await image_at(server, (await upload(ann, bytes(file)))["url"])
        assert math.dist(image.getpixel((8, 8)), colour) < 8, number
        assert "icc_profile" not in image.info


async def test_transparency_and_grey_survive(server, ann):
    for format in "PNG", "WEBP", "HEIF":
        media = await upload(ann, encoded(Image.new("RGBA", (16, 16), (*RED, 100)), format))
        pixel = (await image_at(server, media["url"])).getpixel((8, 8))
        assert math.dist(pixel, (*RED, 100)) < 8, format
    for mode in "L", "LA", "1", "P":
        media = await upload(ann, encoded(Image.new("L", (1, 1), 255).convert(mode), "PNG"))
        assert (await image_at(server, media["url"])).getpixel((0, 0)) == (255, 255, 255), mode


async def test_an_animated_webp_keeps_its_frames_and_their_times(server, ann):
    media = await upload(ann, animation("WEBP", duration=[100, 200, 700], exif=exif()))

    image, times = await image_at(server, media["url"]), []
    for number in range(image.n_frames):
        image.seek(number)
        assert quarters_of(image) == [QUARTERS[number]] * 4
        times.append(image.info["duration"])
    assert times == [100, 200, 700]
    assert b"secret" not in await download(server, media["url"])
    assert (await image_at(server, media["preview_url"])).format == "JPEG"


def test_a_blurhash_holds_the_mean_colour_and_the_slope():
    def number(text):
        return sum(blurhash._DIGITS.index(c) * 83**at for at, c in enumerate(reversed(text)))

    flat = blurhash.encode(bytes(RED) * 256)
    assert (len(flat), number(flat[2:6]).to_bytes(3)) == (36, bytes(RED))
    assert flat[6:] == "fQ" * 15  # each further component is zero
    red_then_blue = blurhash.encode((b"\xff\0\0" * 8 + b"\0\0\xff" * 8) * 16)
    assert number(red_then_blue[6:8]) == 18 * 361 + 9 * 19 + 0


def png_claiming(width, height):
    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    real = picture("PNG")
    return real[:12] + head + zlib.crc32(head).to_bytes(4) + real[33:]


async def test_a_bad_file_is_refused_by_its_cause_and_leaves_nothing(server, ann):
    noise = Image.effect_noise((96, 96), 80).convert("RGB")
    whole = [encoded(noise, format) for format in FORMATS]
    whole += [animation(format) for format in ("GIF", "PNG", "WEBP")]
    cases = [
        (b"", None, "is empty"),
        (b"Just some text", "image/jpeg", "none of the accepted formats"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image/png", "none of the accepted"),
        (b"#EXTM3U\n#EXTINF:1,\nother.ts\n", "video/mp4", "none of the accepted"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "video/mp4", "none of the accepted"),
        (picture("TIFF"), None, "none of the accepted"),
        (recording(), "image/png", "labelled as image, but its content is MP4"),
        (picture(), "video/mp4", "labelled as video, but its content is JPEG"),
        (png_claiming(20_000, 20_000), None, "20000x20000 pixels, over the limit of 210"),
        (animation("GIF", 2001, (1, 1)), None, "2001 frames, over the limit of 2000"),
        *((file[:cut], None, "truncated") for file in whole for cut in (20, len(file) * 3 // 4)),
    ]
    for content, label, cause in cases:
        response = await send(ann, content, label=label)
        assert response.status_code == 422, content[:30]
        assert cause in response.json()["error"], content[:30]
    assert stored_files(server) == []


async def test_one_kind_of_picture_may_be_labelled_as_another(ann):
    assert (await upload(ann, picture("HEIF"), label="image/jpeg"))["url"].endswith(".jpg")


async def test_a_label_that_is_not_ascii_is_refused(ann):
    assert (await send(ann, picture(), label="imáge/jpeg")).status_code == 400


async def test_too_many_bytes_are_refused_as_they_arrive(server, ann):
    sent = 0

    async def endless():
        nonlocal sent
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield picture()
        for sent in range(200):  # noqa: B007
            yield bytes(2**20)

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    response = await ann.request("POST", "media", headers, content=endless())

    assert (response.status_code, sent < 70) == (413, True)
    assert "limit of 64 MiB" in response.text
    assert stored_files(server) == []
