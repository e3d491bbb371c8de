"""A phone's response, from pixel value to reflectance, fitted on greys of known reflectance."""

import numpy as np
from pydantic import BaseModel

from limnolens.arrays import Floats
from limnolens.photos import srgb

# Outside these pixel values a grey is clipped or crushed, and says nothing.
LOWEST_USABLE, HIGHEST_USABLE = 0.02, 0.965

# ln(reflectance) is linear in: 1, ln(sRGB-decoded value), three bends, and the squared distance
# from the frame's centre (vignetting). The prior is a plain sRGB camera, and it is what carries the
# curve below the darkest grey.
_PRIOR_MEAN = np.array([0.0, 1, 0, 0, 0, 0])
_PRIOR_SD = np.array([10, 0.15, 0.4, 0.6, 1.0, 0.15])
_RAW_PRIOR_SD = np.array([10, 1e-4, 1e-4, 1e-4, 1e-4, 0.3])


class Response(BaseModel, frozen=True):
    coefficients: list[list[float]]  # A row a channel

    def reflectance(self, encoded: Floats, radius: Floats | float = 0.0) -> Floats:
        """For values of 0-1 shaped (..., 3), at `radius` from the centre (1 is a corner)."""
        return np.exp(np.sum(_terms(encoded, radius) * self.coefficients, axis=-1))


def is_usable(encoded: Floats) -> np.ndarray:
    return np.asarray(np.all((encoded > LOWEST_USABLE) & (encoded < HIGHEST_USABLE), axis=-1))


def fit_response(encoded: Floats, radius: Floats, reflectance: Floats, is_raw: bool) -> Response:
    """Bayesian least squares for each channel of `encoded`, which has a row a grey patch."""
    # Near white a phone's curve flattens, so a small error in value is a large one in light.
    noise = 0.015 + 0.06 * encoded**8
    prior_sd = _PRIOR_SD
    if is_raw:
        # Only the gain is unknown, and a print's light greys are better known than its dark ones.
        noise, prior_sd = (
            np.broadcast_to(0.02 / np.sqrt(reflectance[:, None]), noise.shape),
            _RAW_PRIOR_SD,
        )
    terms = (_terms(encoded, radius) / noise[..., None]).transpose(1, 0, 2)
    misfit = (np.log(reflectance)[:, None] / noise).T - terms @ _PRIOR_MEAN
    precision = terms.mT @ terms + np.diag(prior_sd**-2.0)
    change = np.linalg.solve(precision, terms.mT @ misfit[..., None])[..., 0]
    return Response(coefficients=(_PRIOR_MEAN + change).tolist())


def _terms(encoded: Floats, radius: Floats | float) -> Floats:
    light = np.log(srgb.decode(np.maximum(encoded, 1e-3)))
    spread = np.broadcast_to(np.square(radius)[..., None], encoded.shape)
    return np.stack([np.ones_like(light), light, encoded, encoded**2, encoded**6, spread], axis=-1)
