"""Tuning and nested training against GridSearchCV, in CPU seconds.

GridSearchCV's time follows the number of trees, so by default it searches a sixth of the grid,
with every forest size, and its time is multiplied by six. `--full` searches all 144 points.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV

from benchmarks.made_up_survey import PARAMETERS, survey
from limnolens.imaging.features import FEATURE_NAMES
from limnolens.modelling.folds import INNER_FOLDS, grouped_folds
from limnolens.modelling.forests import PAPER_GRID, tune_forest
from limnolens.studies.colour_forest import STUDY
from limnolens.studies.datasets import dataset
from limnolens.studies.options import TrainOptions
from limnolens.studies.source import Source
from limnolens.studies.training import train


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        survey(15).to_csv(table := Path(folder) / "survey.csv", index=False)
        source = Source(table, TrainOptions(targets=("turbidity",)))
        task = STUDY.task(source)
        data = dataset(source, task, task.targets[0], per_photo=True)
        whole = cpu_seconds(lambda: train("colour-forest", table, Path(folder) / "model"))
    folds = grouped_folds(data.site, INNER_FOLDS, 0)
    sixth = PAPER_GRID._replace(max_depth=(3, None), min_samples_split=(3,))
    grid = PAPER_GRID if "--full" in sys.argv else sixth
    search = GridSearchCV(
        RandomForestRegressor(max_features="sqrt", random_state=0),
        grid._asdict(),
        scoring="neg_mean_squared_error",
        cv=[tuple(map(np.flatnonzero, fold)) for fold in folds],
    )
    ours = cpu_seconds(lambda: tune_forest(data, FEATURE_NAMES, folds, 0))
    plain = cpu_seconds(lambda: search.fit(data.matrix(FEATURE_NAMES), data.y))
    plain *= len(PAPER_GRID.points()) / len(grid.points())
    print(f"Tuning, 144 points x 5 folds: {ours:.2f} s against {plain:.0f} s, {plain / ours:.0f}x")
    print(
        f"Nested training of {len(PARAMETERS)} parameters, with export and report: {whole:.1f} s, "
        f"{whole / (len(PARAMETERS) * plain):.1%} of {len(PARAMETERS)} such searches"
    )


if __name__ == "__main__":
    main()
