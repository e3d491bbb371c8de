"""HEIC and HEIF. The decoder applies the file's rotation, so EXIF's must not be applied too."""

import math

import numpy as np

from limnolens.arrays import Pixels
from limnolens.photos.heif_grid import read_grid
from limnolens.photos.profiles import SRGB, Profile, from_icc, from_nclx
from limnolens.photos.scaling import halving_factor


def formats_for(data: bytes) -> tuple[str, ...]:
    """Loads the decoder only for a file that needs it."""
    if data[4:8] != b"ftyp":
        return ()
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return ("HEIF",)


def decode(data: bytes, side: int | None) -> tuple[Pixels, Profile]:
    """The primary image; reduced towards `side` on the way, where its tiles allow."""
    import pillow_heif

    image = pillow_heif.open_heif(data, convert_hdr_to_8bit=True)
    icc, nclx = image.info.get("icc_profile"), image.info.get("nclx_profile")
    profile = (icc and from_icc(icc)) or (from_nclx(nclx) if nclx else SRGB)
    pixels = _by_tiles(data, halving_factor(image.size, side))
    if pixels is None:
        pixels = np.asarray(image)
    return (np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels[..., :3]), profile


def _by_tiles(data: bytes, wanted_factor: int) -> Pixels | None:
    grid = read_grid(data)
    if grid is None or (factor := math.gcd(wanted_factor, *grid.tile_size)) == 1:
        return None
    from limnolens.photos.heif_tiles import decode_tiles

    return decode_tiles(grid, factor)
