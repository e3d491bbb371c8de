"""Model versions, ready to predict. They never change, so each process loads one once."""

import tempfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Executable, bindparam, select

from limnolens.inference.model import Model, load_model
from limnolens_api.services.caller import InProject
from limnolens_api.store.files import Files
from limnolens_api.store.tables import ModelVersion

#: By the id of each version. Newest first, since the first that applies to a sample answers.
Models = dict[int, Model]


_VERSIONS = (
    select(ModelVersion)
    .where(ModelVersion.project_id == bindparam("project"))
    .order_by(ModelVersion.id.desc())
)
_LIVE = _VERSIONS.where(ModelVersion.live)


def live_models(place: InProject) -> Models:
    return _models(place, _LIVE)


def models_with_ids(place: InProject, ids: Sequence[int]) -> Models:
    return _models(place, _VERSIONS.where(ModelVersion.id.in_(ids))) if ids else {}


def _models(place: InProject, query: Executable) -> Models:
    with place.reading() as session:
        versions = session.scalars(query, {"project": place.project.id}).all()
    return {one.id: _load(place.runtime.files, one.folder, one.name) for one in versions}


@lru_cache(maxsize=32)
def _load(files: Files, folder: str, name: str) -> Model:
    with tempfile.TemporaryDirectory() as scratch:
        files.get_folder(folder, Path(scratch))
        return load_model(Path(scratch), name)
