"""A phone's response, from pixel value to reflectance, fitted on greys of known reflectance."""

import numpy as np
from pydantic import BaseModel

from limnolens.arrays import Floats, Mask
from limnolens.imaging.card.layout import PRINT_BLACK, PRINT_WHITE
from limnolens.photos import srgb

# Outside these pixel values a grey is clipped or crushed, and says nothing.
LOWEST_USABLE, HIGHEST_USABLE = 0.02, 0.965

# ln(reflectance) is linear in: 1, ln(sRGB-decoded value), the step from sRGB's toe to a plain
# gamma, three bends, and the squared distance from the frame's centre (vignetting). The prior, a
# mean and a standard deviation for each, is what carries the curve below the darkest grey.
_PRIOR = np.array([[0, 1, 0.35, 0, 0, 0, 0], [10, 0.15, 0.3, 0.4, 0.6, 1, 0.15]])
_RAW_PRIOR = np.array([[0, 1, 0, 0, 0, 0, 0], [10, *[1e-4] * 5, 0.3]])


class Response(BaseModel, frozen=True):
    coefficients: list[list[float]]  # A row a channel

    def reflectance(self, encoded: Floats, radius: Floats | float = 0.0) -> Floats:
        """For values of 0-1 shaped (..., 3), at `radius` from the centre (1 is a corner)."""
        return np.asarray(np.exp(np.sum(_terms(encoded, radius) * self.coefficients, axis=-1)))


def is_usable(encoded: Floats) -> Mask:
    return np.asarray(np.all((encoded > LOWEST_USABLE) & (encoded < HIGHEST_USABLE), axis=-1))


def fit_response(
    encoded: Floats, radius: Floats, reflectance: Floats, is_raw: bool, doubt: float = 0
) -> Response:
    """Bayesian least squares on `encoded`, which has a row a grey patch and a column a channel.

    `doubt` is 1 for a print that nobody has measured. Without it, a black that is a little off
    bends the curve, and the bend grows on the way down to dark water.
    """
    # Near white a phone's curve flattens, so a small error in value is a large one in light.
    noise = 0.03 + 0.15 * encoded**10
    if is_raw:
        # Only the gain is unknown, and a print's light greys are better known than its dark ones.
        noise = np.tile(0.02 / np.sqrt(reflectance[:, None]), 3)
    shared = _terms(encoded, radius)
    # One tone curve serves all channels, so each adds only a gain and a slight slope of its own.
    own = (np.eye(3)[:, :, None] * shared[:, :, None, :2]).reshape(-1, 3, 6)
    misprints = np.repeat(doubt * _misprints(reflectance)[:, None], 3, axis=1)
    terms = np.dstack([shared, own, misprints]) / noise[..., None]
    terms = terms.reshape(encoded.size, -1)
    own_prior = np.array([[0] * 8, [10, 1e-4 if is_raw else 0.03] * 3 + [1, 1]])
    mean, sd = np.hstack([_RAW_PRIOR if is_raw else _PRIOR, own_prior])
    misfit = (np.log(reflectance)[:, None] / noise).ravel() - terms @ mean
    fitted = mean + np.linalg.solve(terms.T @ terms + np.diag(sd**-2.0), terms.T @ misfit)
    coefficients = np.tile(fitted[: shared.shape[-1]], (3, 1))
    coefficients[:, :2] += fitted[-8:-2].reshape(3, 2)
    return Response(coefficients=coefficients.tolist())


def _misprints(reflectance: Floats) -> Floats:
    """How ln(reflectance) moves with the black 8 % off, and with the dot gain 3.5 % off."""
    span = PRINT_WHITE - PRINT_BLACK
    bare = ((reflectance - PRINT_BLACK) / span).clip(1e-6, 1)
    changes = [0.08 * PRINT_BLACK * (1 - bare), 0.035 * span * bare * np.log(bare)]
    return np.column_stack([change / reflectance for change in changes])


def _terms(encoded: Floats, radius: Floats | float) -> Floats:
    encoded = np.maximum(encoded, 1e-3)
    light = np.log(srgb.decode(encoded))
    toe, bends = 2.2 * np.log(encoded) - light, (encoded, encoded**2, encoded**6)
    off_centre = np.broadcast_to(np.square(radius)[..., None], encoded.shape)
    return np.stack([np.ones_like(light), light, toe, *bends, off_centre], axis=-1)
