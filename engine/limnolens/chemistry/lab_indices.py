"""Indices of imported lab results: by sample, or for CCME by site."""

from pathlib import Path

import numpy as np
import pandas as pd

from limnolens.chemistry.index_weights import load_weights
from limnolens.chemistry.indices import SCALES, ccme_of_tests, compute_index, index_name
from limnolens.chemistry.samples import as_numbers, by_sample, environmental, spread_out
from limnolens.chemistry.standards import Standard
from limnolens.errors import InputError


def index_results(
    name: str, results: pd.DataFrame, standard: Standard | None, weights_file: Path | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The scores, each with the name of its index, and what to know in reading them."""
    name = index_name(name)
    notes = [f"{name}: {SCALES[name].direction}."]
    if name == "ccme":
        scores = ccme_of_tests(_tests(results, standard))
        notes += ["A site needs four parameters tested four times."] * scores["score"].hasnans
    else:
        has_weights = name in ("relative-weight", "pesce-wunderlin")
        weights = load_weights(name, weights_file) if has_weights else None
        samples, merged = by_sample(results)
        frame = spread_out(merged, "sample", as_numbers(merged))
        scores = samples.join(compute_index(name, frame, standard, weights))
        notes += [weights.note] if weights else []
        notes += ["Each sample is scored from the parameters it has, so compare like with like."]
    if "tsi_secchi_depth" in scores:
        notes.append("The formula for Secchi depth is unverified.")
    scores.insert(0, "index", name)
    return scores.round(dict.fromkeys(scores.filter(regex="^(score|f[123]|tsi_.*)$"), 2)), [
        " ".join(notes)
    ]


def _tests(results: pd.DataFrame, standard: Standard | None) -> pd.DataFrame:
    """Results with the standard's limits or, without one, the file's own."""
    rows = environmental(results)
    tests = rows[["site", "parameter", "value"]].astype({"site": object, "parameter": object})
    for side in ("minimum", "maximum"):
        if standard:
            bounds = {id: getattr(limit, side) for id, limit in standard.limits.items()}
            tests[side] = tests["parameter"].map(bounds).astype(float)
        else:
            tests[side] = rows.get(f"limit_{side}", np.nan)
    # A non-detect whose limit is unknown or above the objective neither passes nor fails.
    is_blind = (rows["qualifier"] == "<") & (tests["value"] > tests["maximum"])
    has_limit = tests[["minimum", "maximum"]].notna().any(axis=1)
    if not has_limit.any():
        raise InputError("the ccme index needs limits for these parameters; give --standard")
    return tests[has_limit & ~is_blind & tests["value"].notna()]
