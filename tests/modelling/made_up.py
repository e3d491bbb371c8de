import numpy as np

from limnolens.inference.inputs import Column, ColumnInputs
from limnolens.modelling.dataset import Dataset


def dataset(factors, y, site=None, sample=None, day=None):
    """Columns x0, x1..., each row its own site and sample unless said otherwise."""
    rows = np.arange(len(y))
    factors = np.asarray(factors, float).reshape(len(y), -1)
    site = rows if site is None else np.asarray(site)
    return Dataset(
        target=Column(name="y"),
        inputs=ColumnInputs(columns=[Column(name=f"x{at}") for at in range(factors.shape[1])]),
        factors=factors,
        measured=np.asarray(y, float),
        site=site,
        sample=site if sample is None else np.asarray(sample),
        day=np.array(["NaT"] * len(y) if day is None else day, "datetime64[D]"),
        row=rows,
    )
