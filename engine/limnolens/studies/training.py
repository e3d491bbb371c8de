"""`train`: a table in; a model folder and its report out."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from limnolens.chemistry.standards import Limit
from limnolens.chemistry.writing import write_csv
from limnolens.errors import InputError
from limnolens.inference.card import HELD_OUT_FILE, REPORT_FILE, ModelCard, TargetCard, TrainingData
from limnolens.inference.graphs import Graph
from limnolens.inference.model import Model
from limnolens.modelling.assessment import Assessment, Trained, assess, obstacle
from limnolens.modelling.dataset import Dataset
from limnolens.modelling.folder import check_destination, write_model
from limnolens.progress import Progress, silent
from limnolens.reports.training import training_report
from limnolens.studies.datasets import dataset
from limnolens.studies.options import TrainOptions
from limnolens.studies.registry import load_study, study_titles
from limnolens.studies.source import Source
from limnolens.studies.study import Study, Task

__all__ = ["TrainOptions", "fit_model", "train"]

_VALIDATION_SHARE = 0.7


def train(
    study: str,
    table: Path,
    out: Path,
    options: TrainOptions | None = None,
    progress: Progress = silent,
) -> ModelCard:
    """Trains `study` on `table`, and writes the model and `report.html` into the folder `out`."""
    recipe, out = load_study(study), Path(out)
    check_destination(out)
    progress(0, "Reading the table")
    source = Source(Path(table), options or TrainOptions())
    trained, graphs = fit_model(study, recipe, source, _file_hashes(Path(table), source), progress)
    progress(0.85, "Writing the report")
    report = training_report(study_titles()[study], trained, recipe.report)
    others: dict[str, Callable[[Path], None]] = {
        REPORT_FILE: report.write,
        HELD_OUT_FILE: partial(write_csv, _held_out(trained)),
    }
    card = trained[0].model.card
    write_model(out, card, graphs, others)
    progress(1, "Done")
    return card


def fit_model(
    name: str, study: Study, source: Source, files: dict[str, str], progress: Progress = silent
) -> tuple[list[Trained], dict[str, bytes]]:
    """All of training that does not write: each target's result, and the graphs by file name."""
    task = study.task(source)
    limits = source.options.limits(task.targets)
    datasets, skipped = _datasets(study, source, task)
    assessments = [
        assess(data, study.procedure(task), source.options.seed, _part(progress, at, len(datasets)))
        for at, data in enumerate(datasets)
    ]
    progress(_VALIDATION_SHARE, "Exporting")
    targets, graphs = _export(assessments, limits)
    rows = np.unique(np.concatenate([data.row for data in datasets]))
    labels = {
        "site": source.sites,
        "sample": source.text("sample"),
        "device": source.text("device"),
    }
    card = ModelCard(
        name=f"{name}-{hashlib.sha256(' '.join(graphs).encode()).hexdigest()[:8]}",
        study=name,
        seed=source.options.seed,
        inputs=task.inputs,
        calibration=task.calibration,
        sky_corrected=task.sky_corrected,
        devices=tuple(sorted(set(labels["device"][rows]) - {""})),
        training_data=TrainingData(files=files, rows=len(rows), notes=tuple(source.notes)),
        targets=targets,
        skipped=skipped,
    )
    model = Model(card, {file: Graph(content) for file, content in graphs.items()})
    pairs = zip(targets.values(), assessments, strict=True)
    return [Trained(model, target, each, labels) for target, each in pairs], graphs


def _datasets(study: Study, source: Source, task: Task) -> tuple[list[Dataset], dict[str, str]]:
    """Those that can be trained, and what stands in the way of the rest."""
    datasets = {each.name: dataset(source, task, each, study.per_photo) for each in task.targets}
    skipped = {name: reason for name, data in datasets.items() if (reason := obstacle(data))}
    if len(skipped) == len(datasets):
        best = max(datasets, key=lambda name: datasets[name].site_count)
        because = f" ({'; '.join(source.notes[-3:])})" if source.notes else ""
        raise InputError(f"{source.name}: cannot train {best}: {skipped[best]}{because}")
    return [data for name, data in datasets.items() if name not in skipped], skipped


def _export(
    assessments: Sequence[Assessment], limits: dict[str, Limit]
) -> tuple[dict[str, TargetCard], dict[str, bytes]]:
    # The converter takes seconds to import, which a refused table should not wait for.
    from limnolens.modelling.export import export

    targets: dict[str, TargetCard] = {}
    graphs: dict[str, bytes] = {}
    for each in assessments:
        parts, files = export(each.lineup.candidates[each.lineup.chosen], each.data)
        targets[each.data.target.name] = each.card(parts, limits.get(each.data.target.name))
        graphs |= files
    return targets, graphs


def _part(progress: Progress, index: int, count: int) -> Progress:
    return lambda share, step: progress(_VALIDATION_SHARE * (index + share) / count, step)


def _file_hashes(table: Path, source: Source) -> dict[str, str]:
    paths = table, *source.options.lab
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def _held_out(trained: Sequence[Trained]) -> pd.DataFrame:
    frames = []
    for each in trained:
        first, intervals = each.data.first_rows, each.assessment.held_out_intervals()
        low, high = intervals.ends()
        labels = {name: each.labels[name][each.data.row[first]] for name in ("site", "sample")}
        days = pd.Series(each.data.day[first]).dt.strftime("%Y-%m-%d")
        numbers = {"measured": each.data.measured[first], "predicted": intervals.value}
        columns = {"target": each.target.name, **labels, "date": days, **numbers}
        frames.append(pd.DataFrame(columns | {"low": low, "high": high}))
    return pd.concat(frames, ignore_index=True)
