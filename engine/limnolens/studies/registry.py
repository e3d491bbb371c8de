"""The studies by name. A study's module is imported only to train it."""

import pkgutil
import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING

from limnolens.errors import InputError

if TYPE_CHECKING:
    from limnolens.studies.classing import ClassStudy
    from limnolens.studies.study import Study

ENTRY_POINT_GROUP = "limnolens.studies"
# LightGBM and XGBoost need it, and their wheels do not always bring it.
_INSTALL_OPENMP = "install OpenMP: `brew install libomp` on a Mac, `apt install libgomp1` on Debian"

# Each study's title, and the `module:attribute` that holds it.
_STUDIES = {
    "colour-forest": (
        "Water quality from the colour of photos",
        "limnolens.studies.colour_forest:STUDY",
    ),
    "ph-forest": ("pH from co-measured parameters", "limnolens.studies.ph_forest:STUDY"),
    "ph-fusion": (
        "pH at monitoring stations, from their other readings and their past",
        "limnolens.studies.ph_fusion:STUDY",
    ),
    "seasonal-wqi": (
        "A water quality index from fewer measurements, by season",
        "limnolens.studies.seasonal_wqi:STUDY",
    ),
    "wqi-class": (
        "The water quality class of a well, from its chemistry",
        "limnolens.studies.wqi_class:STUDY",
    ),
    "nitrate-stack": (
        "Whether nitrate is above its limit, from other measurements",
        "limnolens.studies.nitrate_stack:STUDY",
    ),
}


@cache
def _studies() -> dict[str, tuple[str, str]]:
    """Ours, then those of other packages, which cannot take the place of one of ours."""
    added = {
        entry.name: (_summary(entry) or entry.name, entry.value)
        for entry in entry_points(group=ENTRY_POINT_GROUP)
        if entry.name not in _STUDIES
    }
    return _STUDIES | dict(sorted(added.items()))


def _summary(entry: EntryPoint) -> str:
    """The description of the package that it comes from."""
    return " ".join(entry.dist.metadata.get_all("Summary", [])) if entry.dist else ""


def study_names() -> list[str]:
    return list(_studies())


def study_titles() -> dict[str, str]:
    """By name, what each study predicts from what."""
    return {name: title for name, (title, _) in _studies().items()}


def load_study(name: str) -> "Study | ClassStudy":
    if name not in _studies():
        raise InputError(f"there is no study {name!r}; choose one of: {', '.join(study_names())}")
    place = _studies()[name][1]
    try:
        study: Study | ClassStudy = pkgutil.resolve_name(place)
    except (ImportError, AttributeError, OSError, ValueError) as error:
        fix = _INSTALL_OPENMP if re.search("libg?omp", str(error)) else "install its package again"
        raise InputError(
            f"study {name!r} cannot be loaded from {place} ({error}); {fix}"
        ) from error
    return study
