"""Small ways to make and to analyse photos."""

import io

import numpy as np
import tifffile
from PIL import Image

from benchmarks.renderings import analysed
from limnolens.photos import srgb
from limnolens.simulation.held_card import HeldCard
from limnolens.simulation.scenes import Scene
from limnolens.simulation.water import water_reflectance

__all__ = ["CARD", "analysed", "codes", "dng", "encoded", "flat", "scene"]

CARD = HeldCard()


def scene(turbidity=15, seed=0, cdom=1, **settings):
    return Scene(water_reflectance(turbidity, 10, cdom), np.random.default_rng(seed), **settings)


def flat(colour, size=(320, 240)):
    return np.full((size[1], size[0], 3), colour, np.uint8)


def encoded(pixels, image_format="PNG", **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, image_format, **options)
    return buffer.getvalue()


def dng(linear_rgb, compression=None):
    """A linear DNG whose sensor is sRGB, under a small preview as cameras write it."""
    matrix = [n for x in np.linalg.inv(srgb.SRGB_TO_XYZ).ravel() for n in (round(x * 10**4), 10**4)]
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (50708, "s", 0, "Test"), (50721, "2i", 9, matrix)]
    pixels = np.rint(linear_rgb.clip(0, 1) * 65535).astype(np.uint16)
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as file:
        file.write(flat(0, (32, 24)), subfiletype=1, subifds=1, extratags=tags, metadata=None)
        file.write(pixels, photometric="rgb", metadata=None)
    buffer.seek(0)
    with tifffile.TiffFile(buffer) as file:
        sensor = file.pages[0].pages[0].tags
        sensor["PhotometricInterpretation"].overwrite(tifffile.PHOTOMETRIC.LINEAR_RAW)
        if compression:
            sensor["Compression"].overwrite(compression)
    return buffer.getvalue()


def codes(notes):
    return [note.code for note in notes]
