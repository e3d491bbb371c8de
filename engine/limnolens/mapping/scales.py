"""The two scales on which errors can be symmetric: the values' own, and their logarithm."""

from statistics import NormalDist

import numpy as np

from limnolens.arrays import Floats
from limnolens.inference.inputs import Scale
from limnolens.inference.intervals import COVERAGE
from limnolens.mapping.places import Sites

#: An interval's half-width, in standard deviations.
Z = NormalDist().inv_cdf((1 + COVERAGE) / 2)


def scales_for(values: Floats) -> list[Scale]:
    """The linear scale, then the logarithmic one if no value is negative."""
    if values.min() < 0 or not values.any():
        return [Scale()]
    offset = 0.0 if values.all() else float(np.median(values[values > 0])) / 10
    return [Scale(minimum=0), Scale(log=True, offset=offset, minimum=0)]


def on_scale(sites: Sites, scale: Scale) -> Sites:
    if not scale.log:
        return sites
    # Exact for an interval that runs from value / k to value * k.
    errors = np.arcsinh(Z * sites.errors / (sites.values + scale.offset)) / Z
    return Sites(sites.places, scale.forward(sites.values), errors)
