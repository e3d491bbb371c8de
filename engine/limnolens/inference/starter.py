"""The starter model: indicative estimates from card photos, before a lake has any lab results.

Four coefficients a parameter, fitted on GLORIA (Lehmann et al. 2023) by
`benchmarks.accuracy.fit_starter`.
"""

import json
import math
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from limnolens.arrays import Floats

# Red reflectance stops rising with turbidity here: Rrs = 0.0344 (Leeuw and Boss 2018).
SATURATED_RED = math.pi * 0.0344
# Damps the logarithm in very dark water, where a photo's error rivals the signal.
_DARK_OFFSET = 0.004

_FITS = json.loads(files(__package__).joinpath("starter.json").read_text("utf-8"))["fits"]
STARTER_PARAMETERS = tuple(_FITS)


@dataclass(frozen=True)
class StarterEstimate:
    """A value and its 90 % interval. Where colour saturates, one bound is all there is."""

    value: float | None
    low: float | None
    high: float | None


def starter_inputs(reflectance: Floats) -> Floats:
    return np.log(np.maximum(reflectance, 0) + _DARK_OFFSET)


def starter_log_estimate(parameter: str, reflectance: Floats, sky_corrected: bool) -> Floats:
    """The natural logarithm of the parameter, for each row of linear reflectance."""
    intercept, *slopes = _FITS[parameter][_scale(sky_corrected)]["coefficients"]
    return np.asarray(intercept + starter_inputs(reflectance) @ slopes)


def starter_estimate(
    parameter: str, reflectance: Floats, sky_corrected: bool, widen: float = 1.0
) -> StarterEstimate | None:
    """One sample's estimate from its photos' rows; None for a colour unlike the fitted waters."""
    fit = _FITS[parameter][_scale(sky_corrected)]
    colour = np.median(reflectance, axis=0)
    saturated = colour[0] > SATURATED_RED
    if saturated:
        colour = colour * SATURATED_RED / colour[0]
    offset = starter_inputs(colour) - fit["centre"]
    if offset @ np.linalg.solve(fit["covariance"], offset) > fit["max_squared_distance"]:
        return None
    value = math.exp(starter_log_estimate(parameter, colour, sky_corrected))
    half_width = fit["log_half_width"] * widen
    low, high = value / math.exp(half_width), value * math.exp(half_width)
    if not saturated:
        return StarterEstimate(value, low, high)
    if parameter == "secchi_depth":
        return StarterEstimate(None, None, high)
    return None if parameter == "chlorophyll_a" else StarterEstimate(None, low, None)


def _scale(sky_corrected: bool) -> str:
    return "sky_corrected" if sky_corrected else "uncorrected"
