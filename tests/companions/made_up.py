"""Small tables whose truth is known."""

import numpy as np
import pandas as pd


def stations(days=50, count=2, seed=0):
    """pH follows oxygen, plus a level of each station's own that drifts slowly."""
    rng = np.random.default_rng(seed)
    oxygen = rng.uniform(5, 11, (days, count))
    level = rng.normal(0, 0.04, (days, count)).cumsum(axis=0) + np.linspace(-0.3, 0.3, count)
    return pd.DataFrame(
        {
            "gauge": np.tile([f"G{at}" for at in range(count)], days),
            "read on": pd.date_range("2025-01-01", periods=days).repeat(count).strftime("%Y-%m-%d"),
            "dissolved_oxygen": oxygen.ravel().round(2),
            "temperature": rng.uniform(10, 20, days * count).round(1),
            "ph": (6 + oxygen / 5 + level).ravel().round(1),
        }
    )


def rivers(sites=30, months=(1, 7), seed=0):
    """Pollution lowers oxygen, and raises conductivity, nutrients and turbidity."""
    rng, rows = np.random.default_rng(seed), sites * len(months)
    pollution = rng.uniform(0, 1, rows)

    def rising(least, most, noise=0.1):
        return (least * (most / least) ** pollution * rng.lognormal(0, noise, rows)).round(3)

    return pd.DataFrame(
        {
            "site": np.repeat([f"R{at}" for at in range(sites)], len(months)),
            "date": [f"2025-{month:02}-15" for month in months] * sites,
            "latitude": np.repeat(rng.uniform(22, 23, sites), len(months)).round(4),
            "longitude": np.repeat(rng.uniform(113, 114, sites), len(months)).round(4),
            "dissolved_oxygen": rising(9, 2),
            "ph": rng.uniform(7, 8, rows).round(1),
            "conductivity": rising(200, 1500),
            "turbidity": rising(3, 80),
            "temperature": rng.uniform(18, 24, rows).round(1),
            "total_nitrogen": rising(0.1, 3),
            "total_phosphorus": rising(0.01, 0.5),
            "ammonium_n": rising(0.02, 1.5),
            "cod": rising(4, 90),
            "nitrate_n": rising(1, 20),
        }
    )


def wells(count=80, seed=0):
    rng = np.random.default_rng(seed)
    salt = np.exp(rng.uniform(np.log(0.25), np.log(2.8), count))
    typical = {"dissolved_solids": 500, "chloride": 200, "sulfate": 150, "calcium": 70}
    typical |= {"magnesium": 30, "sodium": 150, "bicarbonate": 230, "conductivity": 800}
    ions = {id: (mg * salt * rng.lognormal(0, 0.05, count)).round(1) for id, mg in typical.items()}
    return pd.DataFrame(
        {"site": [f"W{at}" for at in range(count)], "ph": rng.uniform(7, 8, count).round(1)} | ions
    )
