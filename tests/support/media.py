"""Tiny media files, made here, and ways to send them and look at what comes back."""

import io
import math
from fractions import Fraction

import av
import pillow_heif
from PIL import Image

RED, GREEN, BLUE, WHITE = (220, 30, 30), (30, 200, 30), (30, 30, 220), (250, 250, 250)
QUARTERS = [RED, GREEN, BLUE, WHITE]  # in reading order
PLACE = "+48.8584+002.2945/"

pillow_heif.register_heif_opener()


def quartered(width=40, height=20):
    image = Image.new("RGB", (2, 2))
    image.putdata(QUARTERS)
    return image.resize((width, height), Image.Resampling.NEAREST)


def quarters_of(image):
    """The nearest of the four colours, in each quarter."""
    image = image.convert("RGB")
    found = [
        image.getpixel((image.width * x // 4, image.height * y // 4))
        for y in (1, 3)
        for x in (1, 3)
    ]
    nearest = [min(QUARTERS, key=lambda colour: math.dist(colour, each)) for each in found]
    assert max(map(math.dist, found, nearest)) < 30, found
    return nearest


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def picture(format="JPEG", width=40, height=20, **options):
    return encoded(quartered(width, height), format, **options)


def animation(format, frames=3, size=(33, 21), duration=100, **options):
    first, *rest = [Image.new("RGB", size, QUARTERS[number % 3]) for number in range(frames)]
    return encoded(first, format, save_all=True, append_images=rest, duration=duration, **options)


def recording(
    format="mp4",
    video="libx264",
    audio="aac",
    *,
    frames=5,
    rate=10,
    size=(64, 32),
    rotation=0,
    mirrored=False,
    options=None,
    **settings,
):
    """Tagged with a place."""
    file = io.BytesIO()
    with av.open(file, "w", format, options) as output:
        output.metadata.update(location=PLACE, comment=PLACE)
        if video:
            # With B-frames, x265 can give a very short clip time stamps that MP4 refuses.
            quiet = {"x265-params": "log-level=none:pools=none:bframes=0"}
            tuning = quiet if video == "libx265" else {}
            pictures = output.add_stream(video, Fraction(rate), tuning, **settings)
            pictures.codec_context.width, pictures.codec_context.height = size
            pictures.metadata["handler_name"] = PLACE
            if rotation or mirrored:
                pictures.set_display_rotation(rotation, hflip=mirrored)
        if audio:
            sound = output.add_stream(audio, 48_000, layout="mono")
        if video:
            frame = av.VideoFrame.from_image(quartered(*size))
            for frame.pts in range(frames):
                output.mux(pictures.encode(frame))
            output.mux(pictures.encode(None))
        if audio:
            samples = av.AudioFrame("s16", "mono", int(48_000 * frames / rate))
            wave = (int(9000 * math.sin(at / 9)) for at in range(samples.samples))
            samples.planes[0].update(b"".join(n.to_bytes(2, "little", signed=True) for n in wave))
            samples.rate, samples.pts = 48_000, 0
            output.mux(sound.encode(samples) + sound.encode(None))
    return file.getvalue()


async def send(person, content, path="/api/v2/media", label=None, thumbnail=None, **fields):
    files = {"file": ("upload", content, label or "application/octet-stream")}
    if thumbnail:
        files["thumbnail"] = ("thumbnail", thumbnail)
    return await person.request("POST", path, files=files, data=fields)


async def upload(person, content=None, **fields):
    """The attachment, once it is ready."""
    response = await send(person, content or picture(), "/api/v1/media", **fields)
    assert response.status_code == 200, response.text
    return response.json()


async def download(server, url):
    response = await server.http.get(url)
    assert response.status_code == 200, url
    return response.content


async def image_at(server, url):
    return Image.open(io.BytesIO(await download(server, url)))


async def is_served(server, attachment):
    return (await server.http.get(attachment["url"])).status_code == 200


def stored_files(server):
    data = server.core.settings.data
    return [
        path
        for name in ("media", "scratch")
        for path in data.glob(f"{name}/**/*")
        if path.is_file()
    ]
