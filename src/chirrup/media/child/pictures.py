"""Pictures: upright, in sRGB, without metadata, in three sizes."""

import os
from pathlib import Path
from typing import Any

import msgspec
import pyvips

from chirrup.media.child import blurhash
from chirrup.media.formats import Format
from chirrup.model import media as limits
from chirrup.model.errors import Invalid
from chirrup.model.media import Picture, Purpose, Rendition

# By area, so that a long screenshot stays readable.
_FULL_PIXELS = 2048 * 2048
_FEED_PIXELS = 1024 * 768
_THUMBNAIL_PIXELS = 400 * 300
_ANIMATION_PIXELS = 640 * 480
_LONGEST_SIDE = 16_000
_PROFILE_SIZES = {"avatar": (400, 400), "header": (1500, 500)}
_JPEG_QUALITY = 85
_LOADERS = {"JPEG": "Jpeg", "PNG": "Png", "GIF": "Nsgif", "WebP": "Webp", "AVIF": "Heif"}

pyvips.cache_set_max(0)
pyvips.concurrency_set(1)  # more threads finish no sooner on a busy server, and take more memory
pyvips.operation_block_set("VipsForeignLoad", True)
for _loader in _LOADERS.values():
    pyvips.operation_block_set(f"VipsForeignLoad{_loader}", False)


def is_film(source: Path, format: Format) -> bool:
    """Whether this is an animation that FFmpeg can read. As video it is far smaller."""
    if format.name == "GIF":
        return _frames(_open(source)) > 1
    with source.open("rb") as file:
        head = file.read(2**16)
    if format.name == "PNG":
        return b"acTL" in head.partition(b"IDAT")[0]
    return format.name == "AVIF" and head[8:12] == b"avis"


def make(source: Path, format: Format, folder: Path, purpose: Purpose) -> Rendition:
    if format.name == "HEIC":
        from chirrup.media.child import heic

        image = heic.load(source)
    else:
        image = _open(source)
        check_pixels(image.width, image.height)
    most_pixels = _FEED_PIXELS if purpose == "preview" else _FULL_PIXELS
    if format.name == "JPEG":
        image = _open(source, shrink=_halvings(image, most_pixels))
    moves = format.name in ("GIF", "WebP") and _frames(image) > 1 and purpose != "preview"
    if moves:
        check_animation(image.width, image.height, _frames(image))
    image = _normalized(image, most_pixels)
    is_drawn = format.name in ("PNG", "GIF")
    if purpose == "preview":
        return previews(image, folder, is_drawn=is_drawn)
    if purpose != "post":
        return _for_profile(image, source if moves else None, folder, purpose, is_drawn)
    if moves:
        width, height = fitted(image.width, image.height, _ANIMATION_PIXELS)
        full = _save_animation(source, folder / f"{new_name()}.webp", width, height)
        return _with_full(previews(image, folder, is_drawn=is_drawn), full)
    full = _save(image, folder, is_lossless=is_drawn)
    return _with_full(previews(image, folder, full, is_drawn=is_drawn), full)


def previews(
    image: Any, folder: Path, saved: Picture | None = None, *, is_drawn: bool = False
) -> Rendition:
    """`saved` is the image's own file. It serves for any size that the image does not exceed."""
    pictures = []
    for pixels in _FEED_PIXELS, _THUMBNAIL_PIXELS:
        smaller = _within(image, pixels)
        if smaller is not image:
            image, saved, is_drawn = smaller.copy_memory(), None, False
        saved = saved or _save(image, folder, is_lossless=is_drawn)
        pictures.append(saved)
    tiny = _resized(image, blurhash.SIDE, blurhash.SIDE)
    rgb = (tiny.flatten(background=255) if tiny.hasalpha() else tiny).write_to_memory()
    feed, thumbnail = pictures
    return Rendition("image", feed=feed, thumbnail=thumbnail, blurhash=blurhash.encode(bytes(rgb)))


def check_pixels(width: int, height: int) -> None:
    if width * height > limits.MAX_IMAGE_PIXELS:
        raise Invalid(
            f"The picture is {width}x{height} pixels, "
            f"over the limit of {limits.MAX_IMAGE_PIXELS // 10**6} megapixels"
        )


def check_animation(width: int, height: int, frames: int) -> None:
    if frames > limits.MAX_ANIMATION_FRAMES:
        raise Invalid(
            f"The animation has {frames} frames, over the limit of {limits.MAX_ANIMATION_FRAMES}"
        )
    if width * height * frames > limits.MAX_ANIMATION_PIXELS:
        raise Invalid(
            f"The animation has {frames} frames of {width}x{height} pixels, "
            f"over the limit of {limits.MAX_ANIMATION_PIXELS // 10**6} megapixels in all"
        )


def fitted(width: float, height: float, pixels: int) -> tuple[int, int]:
    scale = min(1, (pixels / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
    return max(1, int(width * scale + 1e-6)), max(1, int(height * scale + 1e-6))


def new_name() -> str:
    return os.urandom(8).hex()


def _open(source: Path, **options: int) -> Any:
    file = pyvips.Source.new_from_file(str(source))
    return pyvips.Image.new_from_source(
        file, "", access="sequential", fail_on="truncated", **options
    )


def _frames(image: Any) -> int:
    return int(image.get("n-pages")) if image.get_typeof("n-pages") else 1


def _halvings(image: Any, pixels: int) -> int:
    """A JPEG decodes at a half, a quarter or an eighth for less than it costs whole.

    That is worth ending somewhat under the size allowed, as a 12-megapixel photo does.
    """
    area = image.width * image.height
    return next((factor for factor in (8, 4, 2) if area / factor**2 >= 0.7 * pixels), 1)


def _normalized(image: Any, pixels: int) -> Any:
    """In memory. It is made small before anything else, so the rest has little to do."""
    image = _within(image, pixels)
    if image.get_typeof("icc-profile-data") and not _is_srgb(image):
        image = image.icc_transform("srgb", embedded=True, depth=8)
    image = image.colourspace("srgb").cast("uchar").copy_memory()
    if image.hasalpha() and image[3].min() == 255:
        image = image[:3]
    return image.autorot()


def _is_srgb(image: Any) -> bool:
    profile = image.get("icc-profile-data")
    return b"sRGB IEC61966-2.1" in profile[:1024] and image.interpretation == "srgb"


def _within(image: Any, pixels: int) -> Any:
    return _resized(image, *fitted(image.width, image.height, pixels))


def _resized(image: Any, width: int, height: int) -> Any:
    if (width, height) == (image.width, image.height):
        return image
    scales = width / image.width, height / image.height
    if not image.hasalpha():
        return image.resize(scales[0], vscale=scales[1])
    # Or the colour of what is transparent would bleed into the edges.
    resized = image.premultiply().resize(scales[0], vscale=scales[1])
    return resized.unpremultiply().rint().cast(image.format)


def _save(image: Any, folder: Path, *, is_lossless: bool, name: str | None = None) -> Picture:
    path = folder / (name or new_name())
    if is_lossless or image.hasalpha():
        path = path.with_suffix(".png")
        image.pngsave(str(path), keep="none", filter="sub")
    else:
        path = path.with_suffix(".jpg")
        image.jpegsave(str(path), keep="none", Q=_JPEG_QUALITY)
    return Picture(path.name, image.width, image.height)


def _save_animation(source: Path, path: Path, width: int, height: int) -> Picture:
    """Each frame is cut to the shape that is asked for, around its centre."""
    strip = _open(source, n=-1)
    frame_height = strip.get_page_height()
    frames = []
    for top in range(0, strip.height, frame_height):
        frame = _normalized(strip.crop(0, top, strip.width, frame_height), _FULL_PIXELS)
        frames.append(_filling(frame, width, height).copy_memory())
    frames = [frame if frame.hasalpha() else frame.addalpha() for frame in frames]
    joined = pyvips.Image.arrayjoin(frames, across=1)
    joined.webpsave(str(path), keep="none", page_height=height, Q=80, effort=1)
    return Picture(path.name, width, height)


def _for_profile(
    image: Any, animation: Path | None, folder: Path, purpose: str, is_drawn: bool
) -> Rendition:
    width, height = _PROFILE_SIZES[purpose]
    scale = min(1, image.width / width, image.height / height)
    width, height = max(1, round(width * scale)), max(1, round(height * scale))
    name = new_name()
    is_lossless = bool(animation) or (is_drawn and purpose == "avatar")
    still = _save(_filling(image, width, height), folder, is_lossless=is_lossless, name=name)
    full = (
        _save_animation(animation, folder / f"{name}.webp", width, height) if animation else still
    )
    return _with_full(Rendition("image", feed=still), full)


def _filling(image: Any, width: int, height: int) -> Any:
    scale = min(image.width / width, image.height / height)
    part = image.gravity("centre", round(width * scale), round(height * scale))
    return _resized(part, width, height)


def _with_full(rendition: Rendition, full: Picture) -> Rendition:
    return msgspec.structs.replace(rendition, file=full.file, width=full.width, height=full.height)
