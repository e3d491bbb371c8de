"""Decodes a HEIC's tiles and reduces each at once, so that the full picture never exists."""

from collections.abc import Iterator
from functools import cache

import av
import cv2
import numpy as np

from limnolens.arrays import Floats, Pixels
from limnolens.photos.heif_grid import Grid
from limnolens.photos.orientation import upright
from limnolens.photos.scaling import reduced

# Red's and blue's shares of luma, by matrix (ITU-T H.273, table 4). 2 is "unspecified".
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)} | dict.fromkeys((2, 5, 6), (0.299, 0.114))
_EIGHT_BIT_420 = ("yuv420p", "yuvj420p")
_FULL_RANGE = 2


def decode_tiles(grid: Grid, factor: int) -> Pixels | None:
    """Upright RGB, reduced by `factor`, which is even and divides the tiles' sides.

    None for a kind of pixel that phones do not write by default.
    """
    across, down = (side // factor for side in grid.tile_size)
    picture = np.empty((len(grid.tiles) // grid.columns * down, grid.columns * across, 3), np.uint8)
    for number, frame in enumerate(_frames(grid)):
        stated = frame.colorspace, frame.color_range == _FULL_RANGE
        matrix, full_range = grid.matrix_and_range or stated
        if frame.format.name not in _EIGHT_BIT_420 or matrix not in _LUMA_SHARES:
            return None
        top, left = number // grid.columns * down, number % grid.columns * across
        rgb = cv2.transform(_reduced_planes(frame, factor), _to_rgb(matrix, full_range))
        picture[top : top + down, left : left + across] = cv2.convertScaleAbs(np.maximum(rgb, 0))
    width, height = (max(side // factor, 1) for side in grid.size)
    return upright(np.ascontiguousarray(picture[:height, :width]), grid.orientation)


def _frames(grid: Grid) -> Iterator[av.VideoFrame]:
    """A frame a tile, in order; ValueError if one is damaged."""
    decoder = av.CodecContext.create("hevc", "r")
    decoder.extradata = grid.decoder_settings
    # As many threads as OpenCV may use: one, inside a pool of processes.
    decoder.thread_type, decoder.thread_count = "FRAME", cv2.getNumThreads()
    largest = (grid.tile_size[0] + 64) * (grid.tile_size[1] + 64)
    decoder.options = {"err_detect": "explode", "max_pixels": str(largest)}
    count = 0
    try:
        for packet in [*(av.Packet(tile) for tile in grid.tiles), None]:
            for frame in decoder.decode(packet):
                count += 1
                if (frame.width, frame.height) != grid.tile_size or count > len(grid.tiles):
                    raise ValueError("a tile is not as the container describes it")
                yield frame
    except av.FFmpegError as error:
        raise ValueError("a tile cannot be decoded") from error
    if count < len(grid.tiles):
        raise ValueError("a tile is missing")


def _reduced_planes(frame: av.VideoFrame, factor: int) -> Floats:
    """Y, Cb and Cr as fractions: whole numbers would round upwards, and tint dark water."""
    planes = []
    for plane, by in zip(frame.planes, (factor, factor // 2, factor // 2), strict=True):
        rows = np.asarray(plane, np.uint8).reshape(-1, plane.line_size)
        planes.append(reduced(rows[: plane.height, : plane.width].astype(np.float32), by))
    return np.asarray(cv2.merge(planes))


@cache
def _to_rgb(matrix: int, full_range: bool) -> Floats:
    """From Y, Cb, Cr and 1."""
    red, blue = _LUMA_SHARES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    from_rgb = np.array(
        [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
    )
    spans, zeros = ([255] * 3, [0, 128, 128]) if full_range else ([219, 224, 224], [16, 128, 128])
    to_rgb = np.linalg.inv(from_rgb) * 255 / spans
    return np.column_stack([to_rgb, -to_rgb @ zeros])
