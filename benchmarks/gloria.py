"""GLORIA's measured water spectra (Lehmann et al. 2023, doi:10.1038/s41597-023-01973-y)."""

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator

from benchmarks.public_data import PUBLIC_DATA
from limnolens.arrays import Floats
from limnolens.imaging.features import MIN_REFLECTANCE, REFLECTANCE_NAMES
from limnolens.simulation.spectra import WAVELENGTHS_NM, true_colour

COLUMNS = {
    "Site_name": "lake",
    "Latitude": "latitude",
    "Longitude": "longitude",
    "Date_Time_UTC": "time",
    "Turbidity": "turbidity",
    "TSS": "suspended_solids",
    "Chla": "chlorophyll_a",
    "Secchi_depth": "secchi_depth",
}


def load_gloria() -> pd.DataFrame:
    """The unflagged rows, with their true colour."""
    table = pd.read_csv(PUBLIC_DATA / "spectra" / "gloria.csv").rename(columns=COLUMNS)
    table = table[table["Flagged"] == 0].reset_index(drop=True)
    table["time"] = pd.to_datetime(table["time"], errors="coerce")
    table[list(REFLECTANCE_NAMES)] = np.maximum(true_colour(spectra(table)), MIN_REFLECTANCE)
    return table


def spectra(table: pd.DataFrame) -> Floats:
    """Each row's reflectance (pi times Rrs) on the simulation's wavelengths."""
    bands = table.filter(like="Rrs_")
    wavelengths = [float(name.removeprefix("Rrs_")) for name in bands]
    curve = PchipInterpolator(wavelengths, bands.to_numpy(), axis=1)
    return np.pi * np.maximum(np.asarray(curve(WAVELENGTHS_NM)), 0)
