"""The 18 colour features: five three-channel spaces, and three channel ratios of our choice."""

import numpy as np
from numpy.typing import ArrayLike

from limnolens.arrays import Floats
from limnolens.photos import srgb

COLOUR_SPACES = {
    "rgb": ("rgb_r", "rgb_g", "rgb_b"),
    "lab": ("lab_l", "lab_a", "lab_b"),
    "hsv": ("hsv_h", "hsv_s", "hsv_v"),
    "yuv": ("yuv_y", "yuv_u", "yuv_v"),
    "xyz": ("xyz_x", "xyz_y", "xyz_z"),
    "ratio": ("ratio_rg", "ratio_gb", "ratio_rb"),
}
FEATURE_NAMES = tuple(name for space in COLOUR_SPACES.values() for name in space)
REFLECTANCE_NAMES = ("reflectance_r", "reflectance_g", "reflectance_b")
ANGULAR_FEATURES = ("hsv_h",)

# Darker than any natural water; keeps ratios and logarithms finite.
MIN_REFLECTANCE = 1e-4

_BT601_LUMA = np.array([0.299, 0.587, 0.114])
_BT601_U_MAX, _BT601_V_MAX = 0.436, 0.615


def colour_features(linear_rgb: ArrayLike) -> Floats:
    """The features of linear sRGB reflectances: shape (..., 3) in, (..., 18) out.

    RGB, HSV, YUV and the ratios come from encoded values (0-1), as a photo editor shows them.
    Hue is in degrees. L*a*b* and XYZ are relative to D65, with Y = 1 for a perfect white.

    >>> round(float(colour_features([0.18, 0.18, 0.18])[FEATURE_NAMES.index("lab_l")]), 1)
    49.5
    """
    linear = np.maximum(np.asarray(linear_rgb, dtype=float), MIN_REFLECTANCE)
    encoded = srgb.encode(linear)
    xyz = linear @ srgb.SRGB_TO_XYZ.T
    ratios = encoded[..., [0, 1, 0]] / encoded[..., [1, 2, 2]]
    return np.concatenate([encoded, lab(xyz), _hsv(encoded), _yuv(encoded), xyz, ratios], axis=-1)


def lab(xyz: Floats) -> Floats:
    """CIE 1976 L*a*b* (CIE 15:2004, 8.2.1)."""
    relative = xyz / srgb.SRGB_TO_XYZ.sum(axis=1)
    curved = np.where(relative > (6 / 29) ** 3, np.cbrt(relative), relative * 841 / 108 + 4 / 29)
    x, y, z = np.moveaxis(curved, -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def _hsv(encoded: Floats) -> Floats:
    """The hexcone model (Smith 1978)."""
    red, green, blue = np.moveaxis(encoded, -1, 0)
    value, chroma = encoded.max(axis=-1), np.ptp(encoded, axis=-1)
    divisor = np.where(chroma > 0, chroma, 1)
    sector = np.select(
        [value == red, value == green],
        [(green - blue) / divisor, (blue - red) / divisor + 2],
        (red - green) / divisor + 4,
    )
    return np.stack([60 * sector % 360, chroma / value, value], axis=-1)


def _yuv(encoded: Floats) -> Floats:
    """Analogue YUV (ITU-R BT.601 luma)."""
    luma = encoded @ _BT601_LUMA
    u = _BT601_U_MAX * (encoded[..., 2] - luma) / (1 - _BT601_LUMA[2])
    v = _BT601_V_MAX * (encoded[..., 0] - luma) / (1 - _BT601_LUMA[0])
    return np.stack([luma, u, v], axis=-1)
