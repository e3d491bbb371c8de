"""The studies by name. A study's module is imported only to train it."""

import pkgutil
from typing import TYPE_CHECKING

from limnolens.errors import InputError

if TYPE_CHECKING:
    from limnolens.studies.study import Study

# Each study's title, and the `module:attribute` that holds it.
_STUDIES = {
    "colour-forest": (
        "Water quality from the colour of photos",
        "limnolens.studies.colour_forest:STUDY",
    ),
    "ph-forest": ("pH from co-measured parameters", "limnolens.studies.ph_forest:STUDY"),
}


def study_names() -> list[str]:
    return list(_STUDIES)


def study_titles() -> dict[str, str]:
    """By name, what each study predicts from what."""
    return {name: title for name, (title, _) in _STUDIES.items()}


def load_study(name: str) -> "Study":
    if name not in _STUDIES:
        raise InputError(f"there is no study {name!r}; choose one of: {', '.join(study_names())}")
    study: Study = pkgutil.resolve_name(_STUDIES[name][1])
    return study
