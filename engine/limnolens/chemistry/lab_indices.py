"""Indices of imported lab results: by sample, or for CCME by site."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from limnolens.chemistry.index_weights import WEIGHTED, Weights, load_weights
from limnolens.chemistry.indices import SCALES, ccme_of_tests, compute_index, index_name
from limnolens.chemistry.samples import (
    as_numbers,
    by_sample,
    environmental,
    is_nameless,
    spread_out,
)
from limnolens.chemistry.standards import Standard
from limnolens.errors import InputError


def index_results(
    names: Sequence[str],
    results: pd.DataFrame,
    standard: Standard | None,
    weights_file: Path | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """The scores, each with the name of its index, and what to know in reading them."""
    names = [index_name(name) for name in names]
    if weights_file and sum(name in WEIGHTED for name in names) != 1:
        raise InputError(f"weights go with one index, either {' or '.join(WEIGHTED)}")
    tables, notes = [], []
    for name in names:
        weights = load_weights(name, weights_file) if name in WEIGHTED else None
        lost = _cannot_be_placed(name, results)
        scores = _scores(name, results[~lost], standard, weights)
        scores.insert(0, "index", name)
        tables.append(scores.round(dict.fromkeys(scores.filter(regex="^(score$|f[123]|tsi_)"), 1)))
        notes.append(" ".join(filter(None, _remarks(name, scores, standard, weights))))
        if lost.any():
            notes.append(f"{name}: {lost.sum():,} results were not scored, having no site.")
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(), notes


def _cannot_be_placed(name: str, results: pd.DataFrame) -> "pd.Series[bool]":
    """Among named sites, results from anywhere must not be scored as one more."""
    no_site = results["site"] == ""
    if name == "ccme":
        return no_site & (not no_site.all())
    no_position = results.reindex(columns=["latitude", "longitude"]).isna().any(axis=1)
    return is_nameless(results) & no_position & (not no_site.all())


def _scores(
    name: str, results: pd.DataFrame, standard: Standard | None, weights: Weights | None
) -> pd.DataFrame:
    if name == "ccme":
        return ccme_of_tests(_tests(results, standard))
    samples, merged = by_sample(results)
    frame = spread_out(merged, "sample", as_numbers(merged))
    return samples.join(compute_index(name, frame, standard, weights))


def _remarks(
    name: str, scores: pd.DataFrame, standard: Standard | None, weights: Weights | None
) -> Iterator[str]:
    yield f"{name}: {SCALES[name].direction}."
    yield weights.note if weights else ""
    if name == "ccme" and scores["score"].hasnans:
        yield "A site needs four parameters, each tested four times, to get a score."
    if scores["parameters"].nunique() > 1:
        yield "The scores rest on different parameters, so compare them with care."
    if "tsi_secchi_depth" in scores:
        yield "The formula for Secchi depth is unverified."
    uses_limits = name not in ("carlson", "pesce-wunderlin")
    if standard and uses_limits and any(limit.unverified for limit in standard.limits.values()):
        yield "Some of the standard's limits are unverified."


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
