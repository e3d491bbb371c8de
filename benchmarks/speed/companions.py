"""`train`, with its report, against each study's search written plainly in scikit-learn.

python -m benchmarks.companions_speed [--scaling] [STUDY...]

The plain search is validated as ours is, by running it again for each fold, and writes no model
or report. All of it would take hours, so one run is timed, on a share of each large grid, and
multiplied up. Times are CPU seconds.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor, StackingClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier

from benchmarks import companions_data as data
from limnolens.modelling.class_contest import LEARNERS
from limnolens.modelling.grey_wolf import grey_wolf
from limnolens.modelling.learners import Learner
from limnolens.modelling.regressors import index_learners
from limnolens.modelling.schemes import SITE_FOLDS
from limnolens.studies.registry import load_study
from limnolens.studies.training import TrainOptions, train

POINTS_TIMED = 4
_FOLDS = KFold(5, shuffle=True, random_state=0)
#: The five folds' runs have four fifths of the rows each, and the last run has all.
_RUNS = SITE_FOLDS * 0.8 + 1


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _grid_seconds(learners: Sequence[Learner], matrix: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for learner in learners:
        points, prefix = learner.points(), ""
        timed = np.random.default_rng(0).permutation(len(points))[:POINTS_TIMED]
        estimator = learner.estimator({}, 0)
        if learner.standardise:
            prefix = f"{estimator.steps[-1][0]}__"
        grid = [{prefix + name: [value] for name, value in points[at].items()} for at in timed]
        search = GridSearchCV(estimator, grid, cv=_FOLDS, refit=False)
        total += seconds(partial(search.fit, matrix, y)) * len(points) / len(timed)
    return total


def plain_fusion(matrix: np.ndarray, y: np.ndarray) -> float:
    """One fit of each member, for the five folds that set the weights and the final fit."""
    process = GaussianProcessRegressor(RBF() + WhiteKernel())
    forest = RandomForestRegressor(min_samples_leaf=5, max_features="sqrt")
    (rows, held), y, total = next(_FOLDS.split(matrix)), scale(y), 0.0
    for member, taken in ((SVR(gamma="auto"), rows), (forest, rows), (process, rows[::25][:500])):
        total += seconds(partial(member.fit, matrix[taken], y[taken]))
        total += seconds(partial(member.predict, matrix[held]))
    return total * (_FOLDS.n_splits + 1)


def plain_index(matrix: np.ndarray, y: np.ndarray) -> float:
    """Two seasons of 104 rows."""
    return 2 * _grid_seconds(index_learners(), matrix[:104], scale(y[:104]))


def plain_classes(matrix: np.ndarray, y: np.ndarray) -> float:
    return _grid_seconds(LEARNERS, matrix, np.unique(y, return_inverse=True)[1])


def plain_stack(matrix: np.ndarray, y: np.ndarray) -> float:
    above, knn = y > np.quantile(y, 0.8), KNeighborsClassifier()
    members = {"tree": DecisionTreeClassifier(), "forest": RandomForestClassifier(), "knn": knn}
    stack = StackingClassifier(list(members.items()), MLPClassifier(), cv=_FOLDS)

    def error(kept: np.ndarray) -> float:
        return 1 - cross_val_score(knn, matrix[:, kept], above, cv=_FOLDS).mean()

    def run() -> None:
        width = matrix.shape[1]
        stack.fit(matrix[:, grey_wolf(error, np.arange(width) % 2 == 0, width // 2, 0)], above)

    return seconds(run)


def _resized(frame: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Rows beyond the table's own are copies at new sites, their numbers moved by 2 %."""
    rng, copies = np.random.default_rng(0), [frame]
    numbers = frame.select_dtypes(float).columns
    while sum(map(len, copies)) < rows:
        moved = frame[numbers] * rng.lognormal(0, 0.02, frame[numbers].shape)
        copies.append(frame.assign(**moved, site=frame.site + f"-{len(copies)}"))
    return pd.concat(copies).sample(rows, random_state=0)


def _georgia() -> pd.DataFrame:
    frame = pd.read_csv(data.GEORGIA_TRAIN, dtype={"station": str})
    return frame.drop(columns=["day", "group"]).rename(columns={"station": "site"})


# Each study's table, the paper's number of rows, the target, our options, and the plain search.
STUDIES = {
    "ph-fusion": (_georgia, 15_651, "target", {}, plain_fusion),
    "seasonal-wqi": (data.hong_kong, 208, "wqi", {"seasons": ("wet=4-9", "dry=10-3")}, plain_index),
    "wqi-class": (data.telangana, 422, "wqi_class", {}, plain_classes),
    "nitrate-stack": (data.maharashtra, 792, "Nitrate N", {"limit": 2.26}, plain_stack),
}
#: Runs beyond `_RUNS`: the check on later dates, and the split-ratio table.
_MORE_RUNS = {"ph-fusion": 0.7, "seasonal-wqi": 0.7, "nitrate-stack": 3}


def measure(study: str, scaling: bool, folder: Path) -> str:
    table, rows, target, more, plain = STUDIES[study]
    whole = table()
    inputs = whole.select_dtypes(float).columns.drop(target, errors="ignore")
    options = TrainOptions(targets=(target,), features=tuple(inputs), **more)

    def ours(count: int) -> float:
        path = data.saved(_resized(whole, count), folder)
        return seconds(partial(train, study, path, folder / "model", options))

    took = ours(rows)
    if scaling:
        return f"{rows:,} rows {took:.0f} s; ten times as many {ours(10 * rows):.0f} s"
    frame = _resized(whole, rows)
    with warnings.catch_warnings(action="ignore"):
        once = plain(scale(frame[inputs].fillna(frame[inputs].median())), frame[target].to_numpy())
    theirs = once * (_RUNS + _MORE_RUNS.get(study, 0))
    return f"{rows:,} rows {took:.0f} s; plainly {theirs:.0f} s; {theirs / took:.1f} times as fast"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--scaling", action="store_true", help="time ten times the rows instead")
    arguments = parser.parse_args()
    for study in arguments.studies:
        load_study(study)  # so that imports are not timed
        with tempfile.TemporaryDirectory() as folder:
            print(f"{study}: {measure(study, arguments.scaling, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
