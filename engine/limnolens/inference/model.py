"""Loading a model folder and predicting with it."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from limnolens.arrays import Floats
from limnolens.errors import InputError
from limnolens.inference.card import CARD_FILE, FORMAT, FORMAT_VERSION, ModelCard, Part, TargetCard
from limnolens.inference.domain import filled, within
from limnolens.inference.graphs import Graph
from limnolens.inference.inputs import ColourInputs
from limnolens.inference.intervals import Intervals
from limnolens.inference.starter import SATURATED_RED


@dataclass(frozen=True)
class Model:
    """A loaded model. `values` always has a row per photo and a column per input of the card."""

    card: ModelCard
    graphs: dict[str, Graph]

    @property
    def name(self) -> str:
        return self.card.name

    def scaled(self, target: TargetCard, factors: Floats) -> Floats:
        """The prediction on the target's scale."""
        features = self.card.inputs.features(filled(factors, target.domain.centre))
        total = np.zeros(len(factors))
        for part in target.parts:
            matrix = np.array([features[name] for name in part.features]).T
            total += part.weight * self.graphs[part.file](matrix)
        return total

    def predict_rows(self, target: TargetCard, values: Floats, days: ArrayLike) -> Intervals:
        """Each row on its own. A row with no input at all gets NaN."""
        factors = self.card.inputs.factors(values)
        centre = np.where(np.isnan(values).all(axis=1), np.nan, self.scaled(target, factors))
        return self._intervals(target, factors, centre, target.spread.photo, days)

    def predict_sample(
        self, target: TargetCard, values: Floats, day: date | None, widen: float = 1
    ) -> Intervals:
        """The rows of one sample together, as a single entry."""
        factors = self.card.inputs.factors(values)
        centre = self.scaled(target, factors).mean(keepdims=True)
        spread = target.spread
        half_width = spread.sample if len(values) >= spread.photos_per_sample else spread.photo
        typical = factors.mean(axis=0, keepdims=True)
        return self._intervals(target, typical, centre, half_width * widen, np.array([day]))

    def _intervals(
        self, target: TargetCard, factors: Floats, centre: Floats, reach: float, days: ArrayLike
    ) -> Intervals:
        known_days = np.array(target.days, "datetime64[D]")
        trained_on = np.isin(np.asarray(days, "datetime64[D]"), known_days)
        half_width = reach * np.where(trained_on, 1, target.spread.other_day)
        reliable = within(target.domain, factors) & target.usable
        confirmed, margin = trained_on | target.confirmed, target.spread.complies_margin
        intervals = Intervals(
            target.scale, centre, half_width, reliable, confirmed, complies_margin=margin
        )
        return self._opened_where_saturated(intervals, target, factors)

    def _opened_where_saturated(
        self, intervals: Intervals, target: TargetCard, factors: Floats
    ) -> Intervals:
        """Muddier water than any trained on can look the same as the muddiest that was."""
        inputs = self.card.inputs
        if not isinstance(inputs, ColourInputs) or self.card.calibration in (None, "paper"):
            return intervals
        saturated, (low, high) = inputs.reflectance(factors)[:, 0] > SATURATED_RED, intervals.ends()
        if target.parameter == "secchi_depth":
            return replace(intervals, open_below=saturated & (low < target.lowest))
        if target.parameter in ("turbidity", "suspended_solids"):
            return replace(intervals, open_above=saturated & (high > target.highest))
        return intervals


def load_model(folder: Path, name: str | None = None) -> Model:
    """The model in `folder`, under its own name or `name`.

    Raises InputError for a folder that is missing, damaged or from a newer release.
    """
    card = read_card(folder)
    card = card.model_copy(update={"name": name or card.name})
    parts = {part.file: part for target in card.targets.values() for part in target.parts}
    model = Model(card, {file: _read_graph(folder, part) for file, part in parts.items()})
    for target in card.targets.values():
        try:
            points = np.array([*target.domain.points[:1], *target.domain.background])
            within(target.domain, points)
            model.scaled(target, points)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise _damaged(folder, f"{CARD_FILE} does not fit its graphs") from error
    return model


def read_card(folder: Path) -> ModelCard:
    path = Path(folder) / CARD_FILE
    if not path.is_file():
        raise InputError(f"{folder}: no model here; give the folder that `limnolens train` wrote")
    try:
        fields = json.loads(path.read_bytes())
    except ValueError as error:
        raise _damaged(folder, f"{CARD_FILE} is not valid JSON") from error
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError(f"{path}: not a Limnolens model card")
    if (version := fields.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{folder}: the model has format version {version!r} and this release reads "
            f"{FORMAT_VERSION}; upgrade Limnolens or train again"
        )
    try:
        return ModelCard.model_validate(fields)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise _damaged(folder, f"{CARD_FILE} has no valid {where}") from error


def _read_graph(folder: Path, part: Part) -> Graph:
    path = Path(folder) / part.file
    if not path.is_file():
        raise _damaged(folder, f"{part.file} is missing")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != part.sha256:
        raise _damaged(folder, f"{part.file} has changed")
    try:
        return Graph(content)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise _damaged(folder, f"{part.file} is not a graph that can be run") from error


def _damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"{folder}: the model is damaged ({cause}); copy it again or train again")
