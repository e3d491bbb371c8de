"""A small bio-optical model: what water of known content reflects."""

import numpy as np

from limnolens.arrays import Floats
from limnolens.simulation.spectra import WAVELENGTHS_NM

# Absorption of pure water per metre, every 25 nm from 400 nm, rounded from Pope and Fry (1997).
_PURE_WATER = np.interp(
    WAVELENGTHS_NM,
    np.arange(400, 701, 25),
    [0.007, 0.005, 0.009, 0.011, 0.02, 0.042, 0.057, 0.077, 0.22, 0.28, 0.34, 0.45, 0.62],
)


def water_reflectance(
    turbidity_ntu: float, chlorophyll_ug_l: float = 10, cdom_per_m: float = 1
) -> Floats:
    """Pi times the remote-sensing reflectance, after Gordon et al. (1988) and Lee et al. (2002).

    `cdom_per_m` is the absorption of dissolved organic matter at 440 nm: about 0.2 in a clear
    lake and 5 or more in a peaty one.
    """
    beyond_blue = WAVELENGTHS_NM - 440
    pigment = 0.035 * _band(440, 45) + 0.018 * _band(675, 14) + 0.005 * _band(620, 35)
    absorption = (
        _PURE_WATER
        + cdom_per_m * np.exp(-0.015 * beyond_blue)
        + chlorophyll_ug_l**0.9 * pigment
        + 0.045 * turbidity_ntu * np.exp(-0.010 * beyond_blue)
    )
    backscatter = (
        0.0011 * (500 / WAVELENGTHS_NM) ** 4.3
        + 0.016 * turbidity_ntu * (550 / WAVELENGTHS_NM) ** 0.7
    )
    share = backscatter / (absorption + backscatter)
    below_surface = 0.0949 * share + 0.0794 * share**2
    return np.asarray(np.pi * 0.52 * below_surface / (1 - 1.7 * below_surface))


def _band(centre_nm: float, width_nm: float) -> Floats:
    return np.exp(-0.5 * ((WAVELENGTHS_NM - centre_nm) / width_nm) ** 2)
