"""The studies by name. A study's module is imported only to train it."""

import pkgutil
from typing import TYPE_CHECKING

from limnolens.errors import InputError

if TYPE_CHECKING:
    from limnolens.studies.study import Study

_STUDIES = {
    "colour-forest": "limnolens.studies.colour_forest:STUDY",
    "ph-forest": "limnolens.studies.ph_forest:STUDY",
}


def study_names() -> list[str]:
    return list(_STUDIES)


def load_study(name: str) -> "Study":
    if name not in _STUDIES:
        raise InputError(f"there is no study {name!r}; choose one of: {', '.join(study_names())}")
    study: Study = pkgutil.resolve_name(_STUDIES[name])
    return study
