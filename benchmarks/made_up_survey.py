"""A made-up survey with a known truth, for tests and timings that need no outside data."""

import numpy as np
import pandas as pd

from limnolens.imaging.features import REFLECTANCE_NAMES

PARAMETERS = ("turbidity", "secchi_depth", "suspended_solids", "chlorophyll_a", "conductivity")


def colour_of(turbidity, chlorophyll=10.0):
    """Particles brighten and redden the water; algae take out blue."""
    haze = np.asarray(turbidity) / (np.asarray(turbidity) + 90)
    blue = (0.015 + 0.05 * haze) * (np.asarray(chlorophyll) / 10) ** -0.2
    return np.stack([0.01 + 0.17 * haze, 0.025 + 0.13 * haze, blue], axis=-1)


def survey(sites: int, seed: int = 0, photos: int = 6, day: str = "2026-03-14") -> pd.DataFrame:
    """Photo rows with their lab values. Conductivity has nothing to do with colour."""
    rng = np.random.default_rng(seed)
    turbidity = np.exp(rng.permutation(np.linspace(np.log(2), np.log(80), sites)))
    chlorophyll = rng.lognormal(np.log(10), 0.5, sites)
    truth = turbidity, 4 * turbidity**-0.7, 1.2 * turbidity, chlorophyll, np.full(sites, 440)
    lab = pd.DataFrame(np.transpose(truth), columns=list(PARAMETERS))
    lab = (lab * rng.lognormal(0, 0.12, lab.shape)).round(2)
    lab.insert(0, "site", [f"S{number + 1:02}" for number in range(sites)])
    colour = np.repeat(colour_of(turbidity, chlorophyll), photos, axis=0)
    colour *= rng.lognormal(0, 0.03, colour.shape)
    return (
        lab.loc[lab.index.repeat(photos)]
        .reset_index(drop=True)
        .assign(taken_at=f"{day}T09:30:00", device="Phone A", accepted="true", calibration="card")
        .assign(**dict(zip(REFLECTANCE_NAMES, colour.T.round(5), strict=True)))
    )
