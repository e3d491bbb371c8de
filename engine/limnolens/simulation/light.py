"""Daylight as it reaches the water: the direct sun, the diffuse sky, and the sky's reflection."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limnolens.arrays import Floats
from limnolens.simulation.spectra import WAVELENGTHS_NM, daylight

_BLUENESS = 550 / WAVELENGTHS_NM


@dataclass(frozen=True)
class Light:
    kelvin: float = 6000
    cloud: float = 0.2  # 0 is a clear sky, 1 overcast
    sun_elevation_deg: float = 50

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Light":
        return cls(rng.uniform(4800, 9000), rng.beta(0.6, 0.8), rng.uniform(25, 70))

    @cached_property
    def total(self) -> Floats:
        """Irradiance on a level surface, near 1 under a high sun."""
        strength = np.sin(np.radians(self.sun_elevation_deg)) * (1 - 0.75 * self.cloud)
        return np.asarray(daylight(self.kelvin) * strength)

    @property
    def diffuse(self) -> Floats:
        """What is left in the shade."""
        return self.total * self._under_cloud(0.18 * _BLUENESS**2)

    @property
    def sky(self) -> Floats:
        """Pi times the radiance of the sky that the water mirrors."""
        return self.total * self._under_cloud(0.1 * _BLUENESS**3.5)

    def on_surface(self, normal: Floats) -> Floats:
        """Irradiance on a tipped surface; x is right, y ahead, z up, the sun 135° to the right."""
        height, side = np.radians([self.sun_elevation_deg, 135])
        sun = np.array(
            [np.sin(side) * np.cos(height), np.cos(side) * np.cos(height), np.sin(height)]
        )
        direct = (self.total - self.diffuse) * max(float(normal @ sun), 0) / sun[2]
        return np.asarray(direct + self.diffuse * (1 + normal[2]) / 2)

    def _under_cloud(self, clear: Floats) -> Floats:
        return clear + self.cloud * (1 - clear)
