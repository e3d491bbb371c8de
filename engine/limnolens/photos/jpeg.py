"""JPEG, which can be decoded straight to a half, a quarter or an eighth of its size."""

import simplejpeg

from limnolens.arrays import Pixels

_SMALLEST_SCALE = 8


def decode(data: bytes, size: tuple[int, int], factor: int) -> Pixels | None:
    """RGB, reduced by `factor`, a power of two, or by 8. None for a file with a harmless oddity."""
    width, height = (-(-side // min(factor, _SMALLEST_SCALE)) for side in size)
    try:
        pixels: Pixels = simplejpeg.decode_jpeg(
            data, min_width=width, min_height=height, strict=True
        )
    except ValueError as error:
        # Pillow reads on past lost bytes, in shifted colours. Cameras do write padding.
        if "Corrupt" in str(error) and "extraneous" not in str(error):
            raise
        return None
    return pixels
