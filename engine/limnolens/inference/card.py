"""The model card: everything about a trained model except its ONNX graphs."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat

from limnolens.chemistry.standards import Limit
from limnolens.inference.decisions import COMPLIES_MARGIN
from limnolens.inference.inputs import Calibration, Column, Inputs, Record

FORMAT = "limnolens-model"
FORMAT_VERSION = 1
CARD_FILE = "model.json"
REPORT_FILE = "report.html"
HELD_OUT_FILE = "held_out.csv"


class Part(Record):
    """One ONNX graph. A target's prediction is the weighted sum of its parts, on its scale."""

    name: str
    file: Annotated[str, Field(pattern=r"^[a-z0-9-]+\.onnx$")]
    sha256: str
    features: tuple[str, ...]
    weight: float


class Spread(Record):
    """Half-widths of the 90 % interval, on the target's scale."""

    photo: NonNegativeFloat
    sample: NonNegativeFloat
    #: The number of photos behind a usual training sample; `sample` needs as many.
    photos_per_sample: int
    #: How many times wider the interval is on a date that was not trained on.
    other_day: float
    #: How many times wider an interval must lie within the limit for `complies`.
    complies_margin: float = Field(default=COMPLIES_MARGIN, ge=1)


class Domain(Record):
    """The water that was trained on, as factors (Meyer and Pebesma 2021)."""

    centre: tuple[float, ...]
    #: Multiplies each centred factor before distances are taken.
    weights: tuple[float, ...]
    points: tuple[tuple[float, ...], ...]
    #: New water farther than this from every point is outside.
    reach: float
    #: A few typical samples, against which one estimate is explained.
    background: tuple[tuple[float, ...], ...]


class Score(Record):
    """Held-out accuracy over samples, sites counting equally."""

    #: Root mean square error on the target's scale; `rmse`, `mae` and `r2` are in its unit.
    error: float
    rmse: float
    mae: float
    r2: float


class Validation(Record):
    scheme: str
    sites: int
    samples: int
    rows: int
    #: The held-out error as a share of the constant guess's.
    error_ratio: float
    #: The same with whole days held out too; None for a single survey.
    other_day_error_ratio: float | None = None
    scores: dict[str, Score]


class Check(Record):
    """Bottles from other dates, compared with what the model said."""

    days: tuple[date, ...]
    sites: int
    within_interval: int
    passed: bool
    verdict: str


class TargetCard(Column):
    kind: Literal["number"] = "number"
    usable: bool
    verdict: str
    method: str
    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    spread: Spread
    domain: Domain
    validation: Validation
    lowest: float
    highest: float
    days: tuple[date, ...]
    #: True where enough whole days were held out to vouch for other dates.
    tested_across_days: bool
    #: False where the starter model did as well on these bottles; None where it has no say.
    beats_starter: bool | None = None
    #: The limit that the report judged decisions against.
    limit: Limit | None = None
    checks: tuple[Check, ...] = ()

    @property
    def confirmed(self) -> bool:
        """Whether it may say `complies` on a date it was not trained on. The last check rules."""
        return self.checks[-1].passed if self.checks else self.tested_across_days


class TrainingData(Record):
    #: Each file's name and SHA-256.
    files: dict[str, str]
    rows: int
    notes: tuple[str, ...] = ()


class ModelCard(Record):
    format: Literal["limnolens-model"] = "limnolens-model"
    format_version: int = FORMAT_VERSION
    name: str
    study: str
    seed: int
    inputs: Inputs
    #: None where the table did not say; such a model is not applied to photos.
    calibration: Calibration | None = None
    sky_corrected: bool = False
    devices: tuple[str, ...] = ()
    training_data: TrainingData
    targets: dict[str, TargetCard]
    #: Targets that could not be trained, and why.
    skipped: dict[str, str] = Field(default_factory=dict)
