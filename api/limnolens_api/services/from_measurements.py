"""Estimates by the models whose inputs are measured values, such as pH from other readings."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from limnolens.chemistry.standards import Standard
from limnolens.imaging.screening import Problem
from limnolens.inference.estimates import Estimate, estimate_target
from limnolens.inference.model import Model
from limnolens.results import SampleResult


def takes_measurements(model: Model) -> bool:
    return all(column.parameter for column in model.card.inputs.columns)


def add_estimates(
    result: SampleResult,
    models: Sequence[Model],
    measurements: Sequence[Estimate],
    standard: Standard | None,
    day: date,
) -> None:
    """A reliable estimate that the sample has already stands. `measurements` are best first."""
    known = {one.parameter: one.value for one in reversed(measurements) if not one.qualifier}
    found = {one.parameter: one for one in result.estimates}
    limits = standard.limits if standard else {}
    for model in filter(takes_measurements, models):
        inputs = [str(column.parameter) for column in model.card.inputs.columns]
        if missing := [id for id in inputs if id not in known]:
            message = f"Model {model.name} was not applied: it needs {', '.join(missing)}."
            result.advice.append(Problem(code="model-not-applied", message=message))
            continue
        values = np.array([[known[id] for id in inputs]])
        for target in model.card.targets.values():
            id = target.parameter or target.name
            if id not in found or found[id].indicative or found[id].decision == "unreliable":
                found[id] = estimate_target(model, target, values, limits.get(id), day)
    result.estimates = list(found.values())
