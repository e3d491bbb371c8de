"""What this release knows, for pages and phones to build their choices and checks from."""

from functools import cache

from limnolens import limits
from limnolens.chemistry.parameters import PARAMETERS
from limnolens.chemistry.standards import Standard, standard_names
from limnolens.imaging.screening import LIMITS, Rule
from limnolens.results import NOTICE
from limnolens.studies.registry import study_names
from limnolens_api.services.bottles import ALPHABET
from limnolens_api.services.project_settings import built_in_standard
from limnolens_api.services.schema import View


class ParameterView(View):
    name: str
    unit: str
    basis: str | None
    minimum: float
    maximum: float | None


class Catalogue(View):
    parameters: dict[str, ParameterView]
    standards: list[Standard]
    studies: list[str]
    screening: dict[str, Rule]
    limits: dict[str, int]
    bottle_alphabet: str = ALPHABET
    notice: str = NOTICE


@cache
def catalogue() -> Catalogue:
    return Catalogue(
        parameters={id: ParameterView.model_validate(one) for id, one in PARAMETERS.items()},
        standards=list(map(built_in_standard, standard_names())),
        studies=study_names(),
        screening=LIMITS,
        limits={name.lower(): value for name, value in vars(limits).items() if name.isupper()},
    )
