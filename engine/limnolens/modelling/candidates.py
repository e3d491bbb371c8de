"""The forest, a linear model and their blend, and the choice among them inside a training set."""

from collections.abc import Callable, Mapping, Sequence

from limnolens.modelling.dataset import Dataset
from limnolens.modelling.folds import INNER_FOLDS, grouped_folds
from limnolens.modelling.forests import Forest, tune_forest
from limnolens.modelling.linear import Linear, fit_ridge
from limnolens.modelling.predictors import Blend, Lineup, Predictor, Publishable
from limnolens.modelling.scores import scaled_error
from limnolens.modelling.validation import held_out_predictions

BLEND = "Blend of forest and linear model"
FOREST = "Forest"
LINEAR = "Linear model"
PAPER_FOREST = "The paper's forest"

_MOST_ROWS_FOR_TUNING = 600
_RIDGE_SAMPLES = 1
# With few sites the best of several inner scores is mostly luck, so a rival must win clearly.
_CLEARLY_BETTER = 0.9


def forest_lineup(
    data: Dataset,
    features: Sequence[str],
    seed: int,
    *,
    baselines: Mapping[str, Predictor],
    rivals: Mapping[str, Callable[[Dataset], Publishable]] | None = None,
) -> Lineup:
    """Tunes the forest, and chooses the blend unless something beats it on inner folds.

    The blend's own halves must beat it clearly; `rivals` need only beat it.
    """
    inner = data.at_most(_MOST_ROWS_FOR_TUNING, seed)
    folds = grouped_folds(inner.site, INNER_FOLDS, seed)
    settings, by_forest = tune_forest(inner, features, folds, seed)
    by_linear = held_out_predictions(inner, _fit_linear, folds)
    errors = {
        BLEND: scaled_error(inner, (by_forest + by_linear) / 2),
        FOREST: scaled_error(inner, by_forest) / _CLEARLY_BETTER,
        LINEAR: scaled_error(inner, by_linear) / _CLEARLY_BETTER,
    }
    forest, linear = Forest(data, tuple(features), settings, seed), _fit_linear(data)
    candidates: dict[str, Publishable] = {
        BLEND: Blend((forest, linear), (0.5, 0.5)),
        FOREST: forest,
        LINEAR: linear,
    }
    for name, fit in (rivals or {}).items():
        errors[name] = scaled_error(inner, held_out_predictions(inner, fit, folds))
        candidates[name] = fit(data)
    chosen = min(errors, key=errors.__getitem__)
    return Lineup(candidates, chosen, {PAPER_FOREST: forest.untransformed(), **baselines})


def _fit_linear(data: Dataset) -> Linear:
    return fit_ridge(data, data.inputs.factor_names, _RIDGE_SAMPLES)
