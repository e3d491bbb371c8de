"""HEIC and HEIF. The decoder applies the file's rotation, so EXIF's must not be applied too."""

import numpy as np

from limnolens.arrays import Pixels
from limnolens.photos.profiles import SRGB, Profile, from_icc, from_nclx


def formats_for(data: bytes) -> tuple[str, ...]:
    """Loads the decoder only for a file that needs it."""
    if data[4:8] != b"ftyp":
        return ()
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return ("HEIF",)


def decode(data: bytes) -> tuple[Pixels, Profile]:
    """The primary image, without the copy that going through Pillow would make."""
    import pillow_heif

    image = pillow_heif.open_heif(data, convert_hdr_to_8bit=True)
    icc, nclx = image.info.get("icc_profile"), image.info.get("nclx_profile")
    profile = (icc and from_icc(icc)) or (from_nclx(nclx) if nclx else SRGB)
    pixels = np.asarray(image)
    return (np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels[..., :3]), profile
