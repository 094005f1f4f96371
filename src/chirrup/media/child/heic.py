"""Decodes HEIC. The libvips wheel has no HEVC, and PyAV does not say how tiles fit together."""

from pathlib import Path
from typing import Any

import av
import pyvips

from chirrup.media.child.boxes import Reader, top_level
from chirrup.media.child.frames import image_of
from chirrup.media.child.pictures import check_pixels
from chirrup.model.errors import Invalid

_DISPLAY_P3 = 12  # as colour primaries are numbered
_ALPHA_NAMES = (b"urn:mpeg:hevc:2015:auxid:1\0", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha")
_MOST_ITEMS = 4096


def load(path: Path) -> Any:
    """Upright, and in sRGB or with its profile."""
    return _File(path).picture()


class _File:
    def __init__(self, path: Path) -> None:
        self._path = path
        [(start, end)] = [(start, end) for name, start, end in top_level(path) if name == b"meta"]
        meta = Reader(self._read(start, end - start))
        meta.version()
        self._boxes = dict(meta.boxes())
        primary = self._boxes[b"pitm"]
        self._primary = primary.number(4 if primary.version() else 2)
        self._kinds = self._read_kinds()
        self._places = self._read_places()
        self._properties = self._read_properties()
        self._references = self._read_references()

    def picture(self) -> Any:
        image = self._item(self._primary)
        for (kind, id), targets in self._references.items():
            is_mask = kind == b"auxl" and self._primary in targets
            if is_mask and self._property(id, b"auxC")[4:].startswith(_ALPHA_NAMES):
                alpha = self._item(id)[0]
                scale = image.width / alpha.width
                image = image.bandjoin(alpha.resize(scale, vscale=image.height / alpha.height))
                break
        first_tile = self._references.get((b"dimg", self._primary), [self._primary])[0]
        for id in self._primary, first_tile:
            if profile := self._property(id, b"colr", (b"prof", b"rICC")):
                image = image.copy()
                image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile[4:])
                return image
            if int.from_bytes(self._property(id, b"colr", (b"nclx",))[4:6]) == _DISPLAY_P3:
                return image.icc_transform("srgb", input_profile="p3")
        return image

    def _item(self, id: int) -> Any:
        image = self._grid(id) if self._kinds[id] == b"grid" else self._tile(id)
        for name, content in self._properties[id]:  # in the order in which they apply
            if name == b"clap":
                image = _cropped(image, Reader(content))
            elif name == b"irot":
                image = image.rot(f"d{-90 * (content[0] & 3) % 360}")
            elif name == b"imir":
                image = image.flip("horizontal" if content[0] & 1 else "vertical")
        return image

    def _grid(self, id: int) -> Any:
        grid = Reader(self._content(id))
        size = 4 if grid.number(2) & 1 else 2
        _, across = grid.number(1), grid.number(1) + 1
        width, height = grid.number(size), grid.number(size)
        check_pixels(width, height)
        ids = self._references[b"dimg", id]
        tile_width, tile_height = self._size(ids[0])
        check_pixels(tile_width * across, tile_height * -(-len(ids) // across))
        tiles = [self._tile(tile) for tile in ids]
        return pyvips.Image.arrayjoin(tiles, across=across).crop(0, 0, width, height)

    def _tile(self, id: int) -> Any:
        if self._kinds[id] != b"hvc1":
            raise Invalid("The HEIF file holds a kind of picture other than HEVC")
        width, height = self._size(id)
        check_pixels(width, height)
        decoder: Any = av.CodecContext.create("hevc", "r")
        decoder.extradata = self._property(id, b"hvcC")
        decoder.thread_count = 1
        decoder.options = {"max_pixels": str((width + 128) * (height + 128))}
        frame, *_ = decoder.decode(av.Packet(self._content(id))) + decoder.decode(None)
        for owner in id, self._primary:
            if colours := self._property(owner, b"colr", (b"nclx",)):
                frame.colorspace = int.from_bytes(colours[8:10])
                frame.color_range = 2 if colours[10] & 128 else 1
                break
        return image_of(frame).crop(0, 0, min(width, frame.width), min(height, frame.height))

    def _size(self, id: int) -> tuple[int, int]:
        extent = Reader(self._property(id, b"ispe"))
        extent.version()
        return extent.number(4), extent.number(4)

    def _property(self, id: int, name: bytes, starts: tuple[bytes, ...] = (b"",)) -> bytes:
        own = self._properties.get(id, [])
        return next((data for each, data in own if each == name and data.startswith(starts)), b"")

    def _content(self, id: int) -> bytes:
        """From this file alone, whatever other file an item may name."""
        is_inline, extents = self._places[id]
        if is_inline:
            return b"".join(self._boxes[b"idat"].data[at : at + size] for at, size in extents)
        return b"".join(self._read(at, size) for at, size in extents)

    def _read(self, at: int, size: int) -> bytes:
        if at + size > self._path.stat().st_size:
            raise EOFError("An item lies past the end of the file")
        with self._path.open("rb") as file:
            file.seek(at)
            return file.read(size)

    def _read_kinds(self) -> dict[int, bytes]:
        box, kinds = self._boxes[b"iinf"], {}
        box.number(4 if box.version() else 2)
        for _, entry in box.boxes():
            id = entry.number(4 if entry.version() > 2 else 2)
            kinds[id] = entry.take(6)[2:]
        return kinds

    def _read_places(self) -> dict[int, tuple[bool, list[tuple[int, int]]]]:
        box, places = self._boxes[b"iloc"], {}
        version = box.version()
        offset_size, length_size = divmod(box.number(1), 16)
        base_size, index_size = divmod(box.number(1), 16)
        id_size = 4 if version > 1 else 2
        for _ in range(min(box.number(id_size), _MOST_ITEMS)):
            id = box.number(id_size)
            is_inline = version > 0 and box.number(2) & 15 == 1
            box.take(2)
            base, extents = box.number(base_size), []
            for _ in range(box.number(2)):
                box.take(index_size if version else 0)
                extents.append((base + box.number(offset_size), box.number(length_size)))
            places[id] = is_inline, extents
        return places

    def _read_properties(self) -> dict[int, list[tuple[bytes, bytes]]]:
        boxes = dict(self._boxes[b"iprp"].boxes())
        listed = [(name, box.data) for name, box in boxes[b"ipco"].boxes()]
        box, properties = boxes[b"ipma"], {}
        head = box.number(4)
        size, mask = (2, 0x7FFF) if head & 1 else (1, 0x7F)
        for _ in range(box.number(4)):
            id = box.number(4 if head >> 24 else 2)
            numbers = [box.number(size) & mask for _ in range(box.number(1))]
            properties[id] = [listed[number - 1] for number in numbers if number]
        return properties

    def _read_references(self) -> dict[tuple[bytes, int], list[int]]:
        references = {}
        if box := self._boxes.get(b"iref"):
            size = 4 if box.version() else 2
            for kind, entry in box.boxes():
                id = entry.number(size)
                references[kind, id] = [entry.number(size) for _ in range(entry.number(2))]
        return references


def _cropped(image: Any, aperture: Reader) -> Any:
    width, height, right, down = (
        aperture.number(4, signed=True) / aperture.number(4) for _ in range(4)
    )
    left, top = (image.width - width) / 2 + right, (image.height - height) / 2 + down
    return image.crop(int(left), int(top), int(width), int(height))
