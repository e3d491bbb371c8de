"""`predict`: a saved model applied to every row of a table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from limnolens.arrays import Floats, Mask
from limnolens.errors import InputError
from limnolens.inference.card import ModelCard
from limnolens.inference.inputs import ColourInputs
from limnolens.inference.model import load_model
from limnolens.studies import photo_rows
from limnolens.studies.options import TrainOptions
from limnolens.studies.source import Source


def predict_table(
    model_folder: Path, table: Path, options: TrainOptions | None = None
) -> pd.DataFrame:
    """The table's rows in order, with `predicted_TARGET`, `_low`, `_high` and two flags.

    `_reliable` is false where the number should not be used, and `_confirmed` where it may not
    lead to `complies`. `_decision` is added where `options`, or else the training run, gave a
    limit. What was assumed in reading the table is in the result's `attrs["notes"]`.
    """
    model, options = load_model(Path(model_folder)), options or TrainOptions()
    card = model.card
    source = Source(Path(table), options.model_copy(update={"sky": card.sky_corrected}))
    values, fit = read_inputs(card, source)
    targets = list(card.targets.values())
    judged = options.standard is not None or options.limit is not None
    limits = options.limits(targets) if judged else {each.name: each.limit for each in targets}
    added: dict[str, object] = {}
    for target in targets:
        intervals = model.predict_rows(target, values, source.days if target.days else "NaT")
        intervals = replace(intervals, reliable=intervals.reliable & fit)
        name, (low, high) = f"predicted_{target.name}", intervals.ends()
        added |= {name: intervals.value, f"{name}_low": low, f"{name}_high": high}
        added |= {f"{name}_reliable": intervals.reliable, f"{name}_confirmed": intervals.confirmed}
        if judged or target.limit:
            added[f"{name}_decision"] = intervals.decisions(limits.get(target.name))
    stale = [f"predicted_{target.name}_decision" for target in targets]
    frame = source.table.frame.drop(columns=[*added, *stale], errors="ignore")
    frame = pd.concat([frame, pd.DataFrame(added)], axis=1)
    frame.attrs["notes"] = source.notes
    return frame


def read_inputs(card: ModelCard, source: Source) -> tuple[Floats, Mask]:
    """Each row's inputs, and whether it was measured in the way that the model's rows were."""
    if isinstance(card.inputs, ColourInputs):
        values, same_sky = photo_rows.read_colour(source, card.sky_corrected)
    else:
        if missing := [each.name for each in card.inputs.columns if not source.has(each)]:
            raise InputError(
                f"{source.name}: the model needs {', '.join(missing)}; add the columns"
            )
        values = np.column_stack([source.values(column) for column in card.inputs.columns])
        same_sky = photo_rows.sky_flags(source) == card.sky_corrected
    fit = photo_rows.fit_for_use(source, card.calibration) & same_sky
    source.note_rows(~fit, "are rejected photos, or not calibrated as the model's were")
    source.note_rows(fit & np.isnan(values).any(axis=1), "lack an input")
    return values, fit
