"""How alike two places are, fitted by restricted maximum likelihood (Patterson and Thompson 1971).

Weak priors keep a survey of 15 sites from fitting its own noise; with more sites they fade.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import expit

from limnolens.arrays import Floats, Integers
from limnolens.mapping.places import Sites

# The mean and standard deviation of each parameter's normal prior.
_PRIORS = {
    "log_sill": (0.0, 1.5),
    "log_range": (-0.5, 1.2),
    "log_nugget": (-2.5, 1.2),
    "logit_smooth": (-1.5, 1.5),
    "stretch_east": (0.0, 0.15),
    "stretch_diagonal": (0.0, 0.15),
    "log_drift": (-2.5, 1.5),
    "logit_noise": (1.0, 2.0),
}
_PRIOR_MEAN, _PRIOR_SD = np.array(list(_PRIORS.values())).T
_MIN_NUGGET = 1e-4
_SPREAD_BLOCK, _LOCAL_BLOCK, _LOCAL_BLOCKS = 240, 80, 4


@dataclass(frozen=True)
class Covariance:
    """A mixture of the Matérn 1/2 and 3/2 models (Stein 1999), with geometric anisotropy.

    `drift` is the variance of each driver's slope. `noise_share` is how much of an estimate's
    stated error variance is scatter between sites, rather than an error that they share.
    """

    sill: float
    range_m: float
    nugget: float
    smooth: float = 0.0
    stretch: tuple[float, float] = (0.0, 0.0)
    drift: float = 0.0
    noise_share: float = 1.0

    @classmethod
    def fit(cls, sites: Sites, drivers: Floats) -> "Covariance":
        """`drivers` has a standardised column for each linear effect, or no columns."""
        extent_m = float(np.sqrt(sites.places.coordinates.var(axis=0).sum())) or 1.0
        blocks = [(sites[rows], drivers[rows]) for rows in _blocks(sites)]
        free = np.array([True] * 6 + [drivers.size > 0, sites.errors.any()])

        def build(scores: Floats) -> Covariance:
            parameters = _PRIOR_MEAN.copy()
            parameters[free] += _PRIOR_SD[free] * scores
            return cls._from_parameters(parameters, sites.variance, extent_m)

        def cost(scores: Floats) -> float:
            model = build(scores)
            return sum(model.deviance(*block) for block in blocks) + float(scores @ scores)

        start, bounds = np.zeros(free.sum()), [(-6, 6)] * free.sum()
        options = {"ftol": 0, "gtol": 0.3, "eps": 1e-5, "maxiter": 30}
        return build(minimize(cost, start, method="L-BFGS-B", bounds=bounds, options=options).x)

    @classmethod
    def _from_parameters(cls, parameters: Floats, variance: float, extent_m: float) -> Self:
        sill, reach, nugget, smooth, east, diagonal, drift, noise = parameters.tolist()
        return cls(
            sill=variance * np.exp(sill),
            range_m=extent_m * np.exp(reach),
            nugget=variance * (np.exp(nugget) + _MIN_NUGGET),
            smooth=expit(smooth),
            stretch=(east, diagonal),
            drift=variance * np.exp(drift),
            noise_share=expit(noise),
        )

    def between(self, first: Floats, second: Floats, dtype: type = np.float64) -> Floats:
        """The spatial covariance of two sets of coordinates, without the nugget."""
        lag = cdist(self._in_ranges(first), self._in_ranges(second)).astype(dtype, copy=False)
        # Farther than this, products underflow into denormal numbers, which are slow.
        np.minimum(lag, 30, out=lag)
        decay = np.exp(-lag)
        lag *= float(self.sill * self.smooth)
        lag += float(self.sill)
        lag *= decay
        return np.asarray(lag)

    def among(self, sites: Sites, drivers: Floats) -> Floats:
        """The covariance of the values seen at the sites."""
        matrix = self.between(sites.places.coordinates, sites.places.coordinates)
        if drivers.size:
            matrix += self.drift * drivers @ drivers.T
        matrix.flat[:: len(sites) + 1] += self.nugget + self.noise_share * sites.errors**2
        return matrix

    def deviance(self, sites: Sites, drivers: Floats) -> float:
        """Twice the negative restricted log likelihood, up to a constant."""
        lower, _ = dpotrf(self.among(sites, drivers).T, lower=1, overwrite_a=1, clean=0)
        columns = np.array([np.ones(len(sites)), sites.values - sites.values.mean()]).T
        ones, values = dtrtrs(lower, columns, lower=1)[0].T
        misfit = values @ values - (ones @ values) ** 2 / (ones @ ones)
        return float(2 * np.log(lower.diagonal()).sum() + np.log(ones @ ones) + misfit)

    def _in_ranges(self, coordinates: Floats) -> Floats:
        east, diagonal = self.stretch
        size = np.hypot(east, diagonal) or 1e-12
        # The exponential of a traceless symmetric matrix: it stretches one way and keeps area.
        axes = np.array([[east, diagonal], [diagonal, -east]]) * np.sinh(size) / size
        scaled = coordinates / self.range_m
        scaled[:, :2] = scaled[:, :2] @ (axes + np.cosh(size) * np.eye(2))
        return scaled


def _blocks(sites: Sites) -> list[Integers]:
    """All sites; or, of many, a spread sample for long lags and some clusters for short ones."""
    if len(sites) <= _SPREAD_BLOCK:
        return [np.arange(len(sites))]
    spread = np.random.default_rng(0).choice(len(sites), _SPREAD_BLOCK, replace=False)
    coordinates = sites.places.coordinates
    count = min(_LOCAL_BLOCKS, len(sites) // _SPREAD_BLOCK)
    return [spread, *KDTree(coordinates).query(coordinates[spread[:count]], _LOCAL_BLOCK)[1]]
