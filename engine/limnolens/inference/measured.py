"""Lab values and meter readings, judged as estimates are."""

from math import isfinite, nan
from typing import Literal

from limnolens.chemistry.parameters import PARAMETERS, check_parameter_id
from limnolens.chemistry.standards import Standard
from limnolens.errors import InputError
from limnolens.inference.decisions import decide
from limnolens.inference.estimates import Estimate


def measured_estimate(
    parameter: str,
    value: float,
    standard: Standard | None,
    qualifier: str = "",
    source: Literal["lab", "meter"] = "lab",
) -> Estimate:
    """A measured value, in the parameter's usual unit, judged as estimates are."""
    limit = standard.limits.get(parameter) if standard else None
    return Estimate(
        parameter=parameter,
        value=value,
        unit=PARAMETERS[parameter].unit,
        low=None if qualifier == "<" else value,
        high=None if qualifier == ">" else value,
        decision=decide(value, value, limit, qualifier=qualifier),
        source=source,
        limit=limit,
        qualifier=qualifier,
    )


def read_reading(text: str, standard: Standard | None) -> Estimate:
    """A meter reading, written as `ph=7.2`."""
    name, _, number = text.partition("=")
    parameter = PARAMETERS[check_parameter_id(name.strip().lower())]
    try:
        value = float(number)
    except ValueError:
        value = nan
    if not (isfinite(value) and parameter.minimum <= value <= parameter.maximum):
        raise InputError(
            f"{text!r} is not a reading; write {parameter.id}=VALUE in {parameter.unit}, from "
            f"{parameter.minimum:g} to {parameter.maximum:g}, with a decimal point"
        )
    return measured_estimate(parameter.id, value, standard, source="meter")
