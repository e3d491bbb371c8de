"""Lab import against `pandas.read_csv` as text, on made-up tables of a million rows.

python -m benchmarks.lab_import [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from limnolens.chemistry.lab import read_lab

TARGET_RATIO = 4
# Name, unit and a typical value.
ANALYTES = (
    ("Turbidity", "NTU", 20),
    ("Conductivity", "mS/cm", 0.6),
    ("Nitrate as NO3", "mg/L", 5),
    ("Total phosphorus", "µg/L", 80),
    ("Chlorophyll-a", "µg/L", 12),
    ("Chloride", "mg/L", 40),
)


def _samples(count: int, random: np.random.Generator) -> pd.DataFrame:
    days = pd.date_range("2005-01-01", "2024-12-31").strftime("%d/%m/%Y")
    clocks = pd.date_range("2024-01-01 07:00", periods=600, freq="min").strftime("%H:%M")
    return pd.DataFrame(
        {
            "Station": [f"ST{number:04}" for number in random.integers(2000, size=count)],
            "Bottle": [f"B{number:07}" for number in range(count)],
            "Date": random.choice(days, count),
            "Time": random.choice(clocks, count),
        }
    )


def _cells(typical: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Four significant figures, with some non-detects, gaps and words."""
    numbers = typical * random.lognormal(0, 0.8, len(typical))
    cells = np.array([f"{number:.4g}" for number in numbers], object)
    odd = random.choice(["", "<0.05", "NA", "lost"], len(cells), p=[0.92, 0.05, 0.029, 0.001])
    return np.where(odd == "", cells, odd)


def long_table(rows: int, random: np.random.Generator) -> pd.DataFrame:
    table = _samples(rows // len(ANALYTES) + 1, random).merge(
        pd.DataFrame(ANALYTES, columns=["Parameter", "Unit", "Result"]), how="cross"
    )[:rows]
    return table.assign(Result=_cells(table["Result"].to_numpy(), random))


def wide_table(rows: int, random: np.random.Generator) -> pd.DataFrame:
    results = {
        f"{name} ({unit})": _cells(np.full(rows, typical), random)
        for name, unit, typical in ANALYTES
    }
    return _samples(rows, random).assign(**results)


def logger_table(rows: int, random: np.random.Generator) -> pd.DataFrame:
    """The worst case for parsing distinct cells: no time and hardly a value repeats."""
    stamps = pd.date_range("2020-01-01", periods=rows, freq="min")
    return pd.DataFrame(
        {"Timestamp": stamps, "Turbidity (NTU)": random.gamma(2, 10, rows).round(6)}
    )


def _cpu_seconds(work: Callable[[], object]) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def _compare(name: str, path: Path) -> None:
    plain = _cpu_seconds(lambda: pd.read_csv(path, dtype=str))
    ours = _cpu_seconds(lambda: read_lab([path]))
    results = len(read_lab([path]).results)
    print(f"{name:<8}{results:>12,}{plain:>11.2f} s{ours:>10.2f} s{ours / plain:>8.1f}x")


def main(rows: int = 1_000_000) -> None:
    print(f"Lab import of {rows:,} rows, CPU time; target: within {TARGET_RATIO}x of read_csv")
    print(f"{'table':<8}{'results':>12}{'read_csv':>13}{'read_lab':>12}{'ratio':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in (("long", long_table), ("wide", wide_table), ("logger", logger_table)):
            path = Path(folder, f"{name}.csv")
            make(rows, np.random.default_rng(0)).to_csv(path, index=False)
            _compare(name, path)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
