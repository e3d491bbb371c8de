"""From one sample's colour to estimates, each with its interval and decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from math import inf, isfinite, nan
from typing import Literal

import numpy as np
from pydantic import BaseModel

from limnolens.arrays import Floats
from limnolens.chemistry.parameters import PARAMETERS, check_parameter_id
from limnolens.chemistry.standards import Limit, Standard
from limnolens.errors import InputError
from limnolens.imaging.features import FEATURE_NAMES, REFLECTANCE_NAMES, colour_features
from limnolens.inference.card import Target, TargetCard
from limnolens.inference.decisions import Decision, Side, decide
from limnolens.inference.inputs import Calibration, ColourInputs, Scale
from limnolens.inference.intervals import Intervals
from limnolens.inference.model import Model
from limnolens.inference.reasons import Reason, explained
from limnolens.inference.starter import STARTER_PARAMETERS, starter_estimate

STARTER_NAME = "starter"
OUTSIDE_TRAINING = (
    "This water is unlike any that the model was trained on. Send a bottle to the lab."
)
_PHOTO_COLUMNS = (*REFLECTANCE_NAMES, *FEATURE_NAMES)
_TITLES = {"wqi": "Water quality index", "wqi_class": "Water quality class"}
_NO_COMPLIES = "so it cannot say that this water complies"


class Estimate(BaseModel):
    """One parameter of one sample. `low`..`high` is the 90 % interval; unknown values are None."""

    parameter: str
    value: float | None = None
    unit: str = ""
    low: float | None = None
    high: float | None = None
    decision: Decision
    source: Literal["estimate", "lab", "meter"] = "estimate"
    model: str | None = None
    limit: Limit | None = None
    #: For `uncertain`: the side of the limit that is more likely, and its probability.
    likelier: Side | None = None
    probability: float | None = None
    #: False where the model may not say `complies` for this water on this date.
    confirmed: bool = True
    #: From the starter model, which has not seen this water.
    indicative: bool = False
    #: Colour has saturated, so only `low` is given (only `high`, for Secchi depth).
    above_range: bool = False
    note: str = ""
    reasons: list[Reason] = []
    #: `<` or `>` before a lab value.
    qualifier: str = ""
    #: What to call a target that is no parameter, such as an index.
    title: str = ""
    #: A class in words; a classifier gives no value. With it, each class's probability.
    label: str = ""
    probabilities: dict[str, float] = {}
    #: The model's inputs that were themselves estimated from photos.
    estimated_inputs: list[str] = []


@dataclass(frozen=True)
class SampleColour:
    """The accepted photos of one sample, calibrated in one way."""

    #: Linear sRGB, shape (photos, 3).
    reflectance: Floats
    calibration: Calibration
    sky_corrected: bool = False
    day: date | None = None
    devices: tuple[str, ...] = ()
    #: A factor on the interval's half-width, where the calibration was strained.
    widen: float = 1.0


def estimate_sample(
    models: Sequence[Model], colours: Sequence[SampleColour], standard: Standard | None
) -> tuple[list[Estimate], list[str]]:
    """One estimate a parameter, and why any model of photos was not applied.

    Where several models give a parameter, the first reliable answer stands.
    """
    limits = standard.limits if standard else {}
    colours = [colour for colour in colours if len(colour.reflectance)]
    with_card = [colour for colour in colours if colour.calibration == "card"]
    by_starter = STARTER_PARAMETERS if with_card else ()
    found: dict[str, Estimate] = {}
    notes = []
    for model in _of_this_calibration(models, colours):
        colour = next((each for each in colours if _applies(model, each)), None)
        if colour is None:
            notes.append(f"Model {model.name} was not applied: {_why_not(model, colours)}.")
            continue
        for target in model.card.numbers.values():
            key = target.parameter or target.name
            if key in by_starter and target.beats_starter is False:
                notes.append(f"Model {model.name} does not beat the starter model for {key}.")
            elif key not in found or found[key].decision == "unreliable":
                found[key] = _from_colour(model, target, colour, limits.get(key))
    for key in by_starter:
        if key not in found:
            best = max(with_card, key=lambda each: each.sky_corrected)
            found[key] = _from_starter(key, best, limits.get(key))
    return list(found.values()), notes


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


def estimate_target(
    model: Model,
    target: TargetCard,
    values: Floats,
    limit: Limit | None,
    day: date | None = None,
    widen: float = 1,
    confirmed: bool = True,
) -> Estimate:
    """One target from one sample's `values`: a row a photo, a column per input of the model."""
    blank = blank_estimate(model, target, limit)
    if not target.usable:
        return blank.model_copy(update={"note": target.verdict})
    factors = model.card.inputs.factors(values)
    scaled, reasons = explained(model, target, factors, day)
    intervals = model.pooled(target, factors, scaled, day, widen)
    if not np.all(intervals.reliable):
        return blank.model_copy(update={"note": OUTSIDE_TRAINING})
    estimate = _filled_in(blank, replace(intervals, confirmed=intervals.confirmed & confirmed))
    if np.any(intervals.open_above):
        return _one_sided(estimate, estimate.low, None)
    if np.any(intervals.open_below):
        return _one_sided(estimate, None, estimate.high)
    estimate.reasons = reasons
    if not np.all(intervals.confirmed) and estimate.likelier == "complies":
        estimate.note = (
            f"Check bottles have not confirmed this model for other dates, {_NO_COMPLIES}."
        )
    return estimate


def blank_estimate(model: Model, target: Target, limit: Limit | None) -> Estimate:
    """`unreliable`, until it is filled in."""
    return Estimate(
        parameter=target.parameter or target.name,
        unit=target.unit,
        decision="unreliable",
        model=model.name,
        limit=limit,
        title=_TITLES.get(target.name, "" if target.parameter else target.name),
    )


def _filled_in(blank: Estimate, intervals: Intervals) -> Estimate:
    low, high = intervals.ends()
    fields = {"value": intervals.value.item(), "low": low.item(), "high": high.item()}
    estimate = blank.model_copy(update=fields)
    estimate.confirmed = bool(np.all(intervals.confirmed))
    estimate.decision = intervals.decisions(blank.limit)[0]
    limit = estimate.limit
    return with_chance(estimate, intervals.chance_within(limit).item()) if limit else estimate


def with_chance(estimate: Estimate, of_complying: float) -> Estimate:
    """Gives an `uncertain` estimate its likelier side."""
    if estimate.decision == "uncertain":
        estimate.likelier = "complies" if of_complying > 0.5 else "exceeds"
        # The tails of the error are known too poorly to claim more than 95 %.
        estimate.probability = round(min(max(of_complying, 1 - of_complying), 0.95), 2)
    return estimate


def _one_sided(blank: Estimate, low: float | None, high: float | None) -> Estimate:
    """Where colour saturates, one bound is all there is."""
    ends = -inf if low is None else low, inf if high is None else high
    return Estimate(
        **blank.model_dump(
            include={"parameter", "unit", "model", "limit", "indicative", "confirmed"}
        ),
        low=low,
        high=high,
        decision=decide(*ends, blank.limit, confirmed=blank.confirmed),
        above_range=True,
        note="Beyond the range that colour can measure. Send a bottle to the lab for a value.",
    )


def _from_colour(
    model: Model, target: TargetCard, colour: SampleColour, limit: Limit | None
) -> Estimate:
    values = np.asarray(colour.reflectance, dtype=float)
    if not isinstance(model.card.inputs, ColourInputs):
        wanted = [_PHOTO_COLUMNS.index(column.name) for column in model.card.inputs.columns]
        values = np.hstack([values, colour_features(values)])[:, wanted]
    estimate = estimate_target(model, target, values, limit, colour.day, colour.widen)
    new_phone = model.card.devices and set(colour.devices) - set(model.card.devices)
    if new_phone and estimate.decision != "unreliable":
        estimate.note = f"{estimate.note} The model was not trained on this phone.".strip()
    return estimate


def takes_photos(model: Model) -> bool:
    columns = model.card.inputs.columns
    return bool(model.card.numbers) and all(column.name in _PHOTO_COLUMNS for column in columns)


def _of_this_calibration(models: Sequence[Model], colours: Sequence[SampleColour]) -> list[Model]:
    """Beside a model for these photos, one for another calibration needs no word of excuse."""
    models = list(filter(takes_photos, models))
    present = {colour.calibration for colour in colours}
    if any(model.card.calibration in present for model in models):
        return [model for model in models if model.card.calibration in {*present, None}]
    return models


def _applies(model: Model, colour: SampleColour) -> bool:
    trained = model.card.calibration, model.card.sky_corrected
    return trained == (colour.calibration, colour.sky_corrected)


def _why_not(model: Model, colours: Sequence[SampleColour]) -> str:
    card = model.card
    if card.calibration is None:
        return "its table did not say how the photos were calibrated; train with --calibration"
    if card.calibration not in {colour.calibration for colour in colours}:
        found = colours[0].calibration if colours else "none"
        return f"it needs calibration {card.calibration}, and this sample has {found}"
    return (
        "it needs a sky photo" if card.sky_corrected else "it needs colour without sky correction"
    )


def _from_starter(parameter: str, colour: SampleColour, limit: Limit | None) -> Estimate:
    found = starter_estimate(parameter, colour.reflectance, colour.sky_corrected, colour.widen)
    blank = Estimate(
        parameter=parameter,
        unit=PARAMETERS[parameter].unit,
        decision="unreliable",
        model=STARTER_NAME,
        limit=limit,
        confirmed=False,
        indicative=True,
        note="This colour is unlike any that the starter model was fitted on.",
    )
    if found is None:
        return blank
    if found.value is None or found.high is None:
        return _one_sided(blank, found.low, found.high)
    blank.note = f"Indicative: the starter model was fitted on other lakes, {_NO_COMPLIES}."
    centre, half_width = np.log([[found.value], [found.high / found.value]])
    estimate = _filled_in(blank, Intervals(Scale(log=True), centre, half_width, confirmed=False))
    return estimate.model_copy(update={"low": found.low})
