"""From one sample's colour to estimates, each with its interval and decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import inf
from typing import Literal

import numpy as np
from pydantic import BaseModel

from limnolens.arrays import Floats
from limnolens.chemistry.parameters import PARAMETERS
from limnolens.chemistry.standards import Limit, Standard
from limnolens.imaging.features import FEATURE_NAMES, REFLECTANCE_NAMES, colour_features
from limnolens.inference.card import TargetCard
from limnolens.inference.decisions import Decision, Side, decide
from limnolens.inference.inputs import Calibration, ColourInputs, Scale
from limnolens.inference.intervals import Intervals
from limnolens.inference.model import Model
from limnolens.inference.reasons import Reason, main_reasons
from limnolens.inference.starter import STARTER_PARAMETERS, starter_estimate

STARTER_NAME = "starter"
_PHOTO_COLUMNS = (*REFLECTANCE_NAMES, *FEATURE_NAMES)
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
    """One estimate a parameter, and why any model was not applied.

    Where several models give a parameter, the first reliable answer stands.
    """
    limits = standard.limits if standard else {}
    colours = [colour for colour in colours if len(colour.reflectance)]
    with_card = [colour for colour in colours if colour.calibration == "card"]
    by_starter = STARTER_PARAMETERS if with_card else ()
    found: dict[str, Estimate] = {}
    notes = []
    for model in models:
        colour = next((each for each in colours if _applies(model, each)), None)
        if colour is None:
            notes.append(f"Model {model.name} was not applied: {_why_not(model, colours)}.")
            continue
        for target in model.card.targets.values():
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


def estimate_target(
    model: Model,
    target: TargetCard,
    values: Floats,
    limit: Limit | None,
    day: date | None = None,
    widen: float = 1,
) -> Estimate:
    """One target from one sample's `values`: a row a photo, a column per input of the model."""
    blank = Estimate(
        parameter=target.parameter or target.name,
        unit=target.unit,
        decision="unreliable",
        model=model.name,
        limit=limit,
    )
    if not target.usable:
        return blank.model_copy(update={"note": target.verdict})
    intervals = model.predict_sample(target, values, day, widen)
    if not np.all(intervals.reliable):
        note = "This water is unlike any that the model was trained on. Send a bottle to the lab."
        return blank.model_copy(update={"note": note})
    estimate = _filled_in(blank, intervals)
    if np.any(intervals.open_above):
        return _one_sided(estimate, estimate.low, None)
    if np.any(intervals.open_below):
        return _one_sided(estimate, None, estimate.high)
    estimate.reasons = main_reasons(model, target, model.card.inputs.factors(values))
    if not estimate.confirmed and estimate.likelier == "complies":
        estimate.note = (
            f"Check bottles have not confirmed this model for other dates, {_NO_COMPLIES}."
        )
    return estimate


def _filled_in(blank: Estimate, intervals: Intervals) -> Estimate:
    low, high = intervals.ends()
    fields = {"value": intervals.value.item(), "low": low.item(), "high": high.item()}
    estimate = blank.model_copy(update=fields)
    estimate.confirmed = bool(np.all(intervals.confirmed))
    estimate.decision = intervals.decisions(blank.limit)[0]
    if estimate.limit and estimate.decision == "uncertain":
        chance = intervals.chance_within(estimate.limit).item()
        estimate.likelier = "complies" if chance > 0.5 else "exceeds"
        # The tails of the error are known too poorly to claim more than 95 %.
        estimate.probability = round(min(max(chance, 1 - chance), 0.95), 2)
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


def _takes_photos(model: Model) -> bool:
    return all(column.name in _PHOTO_COLUMNS for column in model.card.inputs.columns)


def _applies(model: Model, colour: SampleColour) -> bool:
    trained = model.card.calibration, model.card.sky_corrected
    return _takes_photos(model) and trained == (colour.calibration, colour.sky_corrected)


def _why_not(model: Model, colours: Sequence[SampleColour]) -> str:
    card = model.card
    if not _takes_photos(model):
        names = ", ".join(column.name for column in card.inputs.columns)
        return f"it needs {names}, which photos do not give"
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
