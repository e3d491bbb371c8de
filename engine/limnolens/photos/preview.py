"""A photo as it may be shown to others: upright, sRGB, and with no metadata."""

import io

import numpy as np
from PIL import Image

from limnolens.photos import srgb
from limnolens.photos.reading import Photo, read_photo


def preview_jpeg(data: bytes, name: str, max_side: int = 960) -> bytes:
    return as_jpeg(displayable(read_photo(data, name, max_side), max_side))


def displayable(photo: Photo, max_side: int) -> Image.Image:
    linear = photo.linear(photo.pixels) @ photo.profile.to_srgb.T
    image = Image.fromarray(np.rint(srgb.encode(linear.clip(0, 1)) * 255).astype(np.uint8))
    image.thumbnail((max_side, max_side))
    return image


def as_jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.convert("RGB").save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
