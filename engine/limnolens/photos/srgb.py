"""The sRGB encoding and primaries (IEC 61966-2-1). Values run from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from limnolens.arrays import Floats

SRGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)
LUMINANCE = SRGB_TO_XYZ[1]


def decode(encoded: ArrayLike) -> Floats:
    """Linear light from encoded values.

    >>> float(decode(0.5).round(4))
    0.214
    """
    value = np.asarray(encoded)
    curved = ((np.abs(value) + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(value <= 0.04045, value / 12.92, curved))


def encode(linear: ArrayLike) -> Floats:
    """Encoded values from linear light."""
    value = np.asarray(linear)
    curved = 1.055 * np.abs(value) ** (1 / 2.4) - 0.055
    return np.asarray(np.where(value <= 0.0031308, value * 12.92, curved))
