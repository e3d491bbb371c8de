"""Finds the coded tiles of a phone's HEIC in its container (ISO/IEC 23008-12 and 14496-12).

pillow-heif gives no single tile, and FFmpeg's reader refuses some phones' files.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

Box = tuple[bytes, memoryview]  # Its type, and its content

_CROP_AND_MIRROR = {b"clap", b"imir"}
_ORIENTATIONS = (1, 8, 3, 6)  # By quarter turns anticlockwise


@dataclass(frozen=True)
class Grid:
    size: tuple[int, int]  # Width and height, before turning
    tile_size: tuple[int, int]
    columns: int
    orientation: int  # Its rotation, as EXIF numbers them
    decoder_settings: bytes
    tiles: list[memoryview]  # Row by row
    # The YCbCr matrix (ITU-T H.273) and whether the range is full, if the container says.
    matrix_and_range: tuple[int, bool] | None


def read_grid(data: bytes) -> Grid | None:
    """None unless the picture is a plain grid of like HEVC tiles, as a phone's camera writes.

    Raises EOFError for a file that is cut off, whose missing tiles pillow-heif would leave black.
    """
    try:
        return _grid(memoryview(data))
    except (LookupError, ValueError, struct.error):
        return None


def _grid(file: memoryview) -> Grid | None:
    meta = dict(_boxes(_first(b"meta", file)[4:]))
    items = _items(meta[b"iloc"], file, meta.get(b"idat", file[:0]))
    primary = int.from_bytes(meta[b"pitm"][4:])
    parts, properties = _parts(meta[b"iref"])[primary], _properties(meta[b"iprp"])
    whole, tile = dict(properties[primary]), dict(properties[parts[0]])
    alike = all(properties[part] == properties[parts[0]] for part in parts)
    if not alike or b"irot" in tile or _CROP_AND_MIRROR & {*whole, *tile}:
        return None
    _, wide, last_row, last_column = items[primary][:4]
    size = struct.unpack(">II" if wide & 1 else ">HH", items[primary][4:])
    tile_size = struct.unpack(">4xII", tile[b"ispe"])
    needed = [(side - 1) // max(step, 1) for side, step in zip(size, tile_size, strict=True)]
    if needed != [last_column, last_row] or len(parts) != (last_column + 1) * (last_row + 1):
        return None
    # The limit on pixels was applied to the size in this box.
    if size != struct.unpack(">4xII", whole[b"ispe"]) or len(parts) == 1:
        return None
    return Grid(
        size=size,
        tile_size=tile_size,
        columns=last_column + 1,
        orientation=_ORIENTATIONS[whole[b"irot"][0] & 3 if b"irot" in whole else 0],
        decoder_settings=bytes(tile[b"hvcC"]),
        tiles=[items[part] for part in parts],
        matrix_and_range=_matrix_and_range(properties[parts[0]] + properties[primary]),
    )


class _Numbers:
    """Reads the big-endian fields of a box that starts with a version and flags."""

    def __init__(self, content: memoryview) -> None:
        self._left = content
        self.version, self.flags = self.take(1), self.take(3)

    def take(self, size: int) -> int:
        if size > len(self._left):
            raise ValueError("a box ends early")
        field, self._left = self._left[:size], self._left[size:]
        return int.from_bytes(field)


def _boxes(content: memoryview) -> Iterator[Box]:
    while content:
        (size, kind), head = struct.unpack_from(">I4s", content), 8
        if size == 1:
            (size,), head = struct.unpack_from(">Q", content, 8), 16
        end = max(size, head) if size else len(content)
        yield kind, content[head:end]
        content = content[end:]


def _first(wanted: bytes, content: memoryview) -> memoryview:
    for kind, box in _boxes(content):
        if kind == wanted:
            return box
    raise KeyError(wanted)


def _parts(references: memoryview) -> dict[int, list[int]]:
    """The items that each derived picture is made of."""
    number = "I" if references[0] else "H"
    head = struct.calcsize(f">{number}H")
    return {
        struct.unpack_from(f">{number}", box)[0]: [
            part for (part,) in struct.iter_unpack(f">{number}", box[head:])
        ]
        for kind, box in _boxes(references[4:])
        if kind == b"dimg"
    }


def _properties(container: memoryview) -> dict[int, list[Box]]:
    listed, found = list(_boxes(_first(b"ipco", container))), defaultdict[int, list[Box]](list)
    for fields in (_Numbers(box) for kind, box in _boxes(container) if kind == b"ipma"):
        size, mask = (2, 0x7FFF) if fields.flags & 1 else (1, 0x7F)
        for _ in range(fields.take(4)):
            item = fields.take(4 if fields.version else 2)
            places = [fields.take(size) & mask for _ in range(fields.take(1))]
            found[item] += [listed[place - 1] for place in places if place]
    return found


def _items(locations: memoryview, file: memoryview, inline: memoryview) -> dict[int, memoryview]:
    """The content of each item that lies in one piece."""
    fields, found = _Numbers(locations), {}
    (offset_size, length_size), (base_size, index_size) = (divmod(fields.take(1), 16) for _ in "12")
    id_size, extended = 4 if fields.version > 1 else 2, fields.version > 0
    for _ in range(fields.take(id_size)):
        item, method = fields.take(id_size), fields.take(2 * extended) & 15
        elsewhere, base, pieces = fields.take(2), fields.take(base_size), fields.take(2)
        for _ in range(pieces):
            fields.take(index_size * extended)
            start, length = base + fields.take(offset_size), fields.take(length_size)
            if pieces == 1 and length and method < 2 and not elsewhere:
                found[item] = (inline if method else file)[start : start + length]
                if len(found[item]) < length:
                    raise EOFError
    return found


def _matrix_and_range(properties: list[Box]) -> tuple[int, bool] | None:
    tags = [box for kind, box in properties if kind == b"colr" and bytes(box[:4]) == b"nclx"]
    return (int.from_bytes(tags[-1][8:10]), tags[-1][10] >= 128) if tags else None
