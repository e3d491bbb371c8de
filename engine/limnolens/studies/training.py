"""`train`: a table in; a model folder and its report out."""

import hashlib
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from limnolens.chemistry.standards import Limit
from limnolens.chemistry.writing import write_csv
from limnolens.errors import InputError
from limnolens.files import StrPath
from limnolens.inference.card import HELD_OUT_FILE, REPORT_FILE, ModelCard, TargetCard, TrainingData
from limnolens.inference.graphs import Graph
from limnolens.inference.model import Model
from limnolens.modelling.assessment import Assessment, Trained, obstacle
from limnolens.modelling.dataset import Dataset
from limnolens.modelling.folder import check_destination, write_model
from limnolens.modelling.schemes import series_obstacle
from limnolens.progress import Progress, silent
from limnolens.reports.builder import Report
from limnolens.reports.training import training_report
from limnolens.studies.datasets import dataset
from limnolens.studies.options import TrainOptions
from limnolens.studies.registry import load_study, study_titles
from limnolens.studies.source import Source
from limnolens.studies.study import Study, Task

if TYPE_CHECKING:
    from limnolens.studies.classing import ClassStudy

__all__ = ["TrainOptions", "fit_model", "train"]

_VALIDATION_SHARE = 0.7
_OWN_OPTIONS = {"seasons": "--season", "sensitivity": "--sensitivity", "forecast": "--forecast"}
_HELD_OUT_COLUMNS = "target", "site", "sample", "date", "measured", "predicted", "low", "high"


def train(
    study: str,
    table: StrPath,
    out: StrPath,
    options: TrainOptions | None = None,
    progress: Progress = silent,
) -> ModelCard:
    """Trains `study` on `table`, and writes the model and `report.html` into the folder `out`."""
    recipe, out, options = load_study(study), Path(out), options or TrainOptions()
    check_destination(out)
    for field, option in _OWN_OPTIONS.items():
        if getattr(options, field) and field not in recipe.takes:
            raise InputError(f"{study} does not take {option}; leave it out")
    progress(0, "Reading the table")
    source = Source(Path(table), options)
    files = _file_hashes(Path(table), source)
    with warnings.catch_warnings():
        # Some settings in a grid are poor, and lose the search without the analyst's help.
        warnings.filterwarnings("ignore", "(?s).*(converge|terminated early|Maximum iterations)")
        if isinstance(recipe, Study):
            card, graphs, report, held_out = _train_numbers(study, recipe, source, files, progress)
        else:
            card, graphs, report, held_out = _train_classes(study, recipe, source, files, progress)
    others: dict[str, Callable[[Path], None]] = {
        REPORT_FILE: report.write,
        HELD_OUT_FILE: partial(write_csv, held_out),
    }
    write_model(out, card, graphs, others)
    progress(1, "Done")
    return card


_Outcome = tuple[ModelCard, dict[str, bytes], Report, pd.DataFrame]


def _train_numbers(
    name: str, study: Study, source: Source, files: dict[str, str], progress: Progress
) -> _Outcome:
    trained, graphs = fit_model(name, study, source, files, progress)
    progress(0.85, "Writing the report")
    report = training_report(study_titles()[name], trained, study.report)
    return trained[0].model.card, graphs, report, _held_out(trained)


def _train_classes(
    name: str, study: "ClassStudy", source: Source, files: dict[str, str], progress: Progress
) -> _Outcome:
    task = replace(study.task(source), options=source.options)
    assessment, target, graphs = study.fit(source, task, _part(progress, 0, 1))
    card = _card(name, source, task, [assessment.data], {target.name: target}, graphs, files)
    progress(0.85, "Writing the report")
    report = study.write_up(study_titles()[name], card, assessment, task)
    return card, graphs, report, pd.DataFrame(columns=_HELD_OUT_COLUMNS)


def fit_model(
    name: str, study: Study, source: Source, files: dict[str, str], progress: Progress = silent
) -> tuple[list[Trained], dict[str, bytes]]:
    """All of training that does not write: each target's result, and the graphs by file name."""
    task = study.task(source)
    tasks = [replace(each, options=source.options) for each in (task, *task.fallbacks)]
    tiers = [
        _fit_tier(name, study, source, each, files, _part(progress, at, len(tasks)))
        for at, each in enumerate(tasks)
    ]
    cards, (assessments, *_), files_by_tier = zip(*tiers, strict=True)
    card = cards[0].model_copy(update={"fallbacks": cards[1:]})
    graphs = {file: content for each in files_by_tier for file, content in each.items()}
    labels = {"site": source.sites, "sample": source.text("sample"), **task.labels}
    labels["device"] = source.text("device")
    model = Model(card, {file: Graph(content) for file, content in graphs.items()})
    pairs = zip(card.numbers.values(), assessments, strict=True)
    return [Trained(model, target, each, labels) for target, each in pairs], graphs


def _fit_tier(
    name: str, study: Study, source: Source, task: Task, files: dict[str, str], progress: Progress
) -> tuple[ModelCard, list[Assessment], dict[str, bytes]]:
    limits = source.options.limits(task.targets)
    datasets, skipped = _datasets(study, source, task)
    procedure, seed = study.procedure(task), source.options.seed
    assessments = [
        task.assess(data, procedure, seed, _part(progress, at, len(datasets), 1))
        for at, data in enumerate(datasets)
    ]
    if task.selects_inputs:
        (only,) = assessments
        parts = only.lineup.candidates[only.lineup.chosen].parts()
        needed = only.data.narrowed([name for part in parts for name in part.features])
        assessments, datasets = [replace(only, data=needed)], [needed]
    progress(1, "Exporting")
    targets, graphs = _export(assessments, limits)
    card = _card(name, source, task, datasets, targets, graphs, files)
    return card.model_copy(update={"skipped": skipped}), assessments, graphs


def _card(
    name: str,
    source: Source,
    task: Task,
    datasets: Sequence[Dataset],
    targets: dict[str, Any],
    graphs: dict[str, bytes],
    files: dict[str, str],
) -> ModelCard:
    rows = np.unique(np.concatenate([data.row for data in datasets]))
    return ModelCard(
        name=f"{name}-{hashlib.sha256(' '.join(graphs).encode()).hexdigest()[:8]}",
        study=name,
        seed=source.options.seed,
        inputs=datasets[0].inputs,
        calibration=task.calibration,
        sky_corrected=task.sky_corrected,
        devices=tuple(sorted(set(source.text("device")[rows]) - {""})),
        training_data=TrainingData(files=files, rows=len(rows), notes=tuple(source.notes)),
        targets=targets,
        site_column=source.options.site,
        time_column=source.options.time,
        formula=task.formula,
        basis=task.basis,
    )


def _datasets(study: Study, source: Source, task: Task) -> tuple[list[Dataset], dict[str, str]]:
    """Those that can be trained, and what stands in the way of the rest."""
    datasets = {each.name: dataset(source, task, each, study.per_photo) for each in task.targets}
    stands_in_way = series_obstacle if task.is_series else obstacle
    skipped = {name: reason for name, data in datasets.items() if (reason := stands_in_way(data))}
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


def _part(progress: Progress, index: int, count: int, of: float = _VALIDATION_SHARE) -> Progress:
    return lambda share, step: progress(of * (index + share) / count, step)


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
