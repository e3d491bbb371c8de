"""What the analyst can tell `train`."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from limnolens.chemistry.parameters import LIMITED_FROM_BELOW
from limnolens.chemistry.standards import Limit, Standard, load_standard
from limnolens.errors import InputError
from limnolens.inference.inputs import Calibration, Column

# `wqi` is the index that `seasonal-wqi` computes, and not a column of that name.
_LIMITED_FROM_BELOW = (*LIMITED_FROM_BELOW, "wqi")
_MONTHS = re.compile(r"(1[0-2]|0?[1-9])(?:-(1[0-2]|0?[1-9]))?")


def read_seasons(texts: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Each season's months. A range may run through the new year.

    >>> read_seasons(["wet=6-8", "dry = 12-2, 4"])
    {'wet': (6, 7, 8), 'dry': (12, 1, 2, 4)}
    """
    seasons: dict[str, tuple[int, ...]] = {}
    for text in texts:
        name, _, spans = (each.strip() for each in text.partition("="))
        found = [_MONTHS.fullmatch(span) for span in "".join(spans.split()).split(",")]
        if not name or not all(found):
            raise InputError(f"{text!r} is not a season; write it as wet=6-8 or dry=12,1,2")
        months = (month for span in filter(None, found) for month in _months_in(*span.groups()))
        seasons[name] = tuple(dict.fromkeys([*seasons.get(name, ()), *months]))
    every = [month for months in seasons.values() for month in months]
    if twice := sorted({month for month in every if every.count(month) > 1}):
        raise InputError(f"month {twice[0]} is in two seasons; give each month to one")
    return seasons


def _months_in(first: str, last: str | None) -> list[int]:
    length = (int(last or first) - int(first)) % 12 + 1
    return [(int(first) + at - 1) % 12 + 1 for at in range(length)]


class TrainOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    #: Lab files to join to the table, and a saved column mapping for reading them.
    lab: tuple[Path, ...] = ()
    mapping: Path | None = None
    #: Columns or parameter ids. The study chooses where these are empty.
    targets: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    #: The columns that name each row's site and give its date.
    site: str | None = None
    time: str | None = None
    #: What the report judges decisions against: one target's limit, or a standard (name or path).
    limit: FiniteFloat | None = None
    standard: str | Path | Standard | None = None
    #: Which photos to train on, or how they were calibrated where the table does not say.
    calibration: Calibration | None = None
    #: Whether to use sky-corrected colour. By default it is used if every photo has it.
    sky: bool | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)
    #: For `seasonal-wqi`, as `read_seasons` takes them.
    seasons: tuple[str, ...] = ()
    #: For a classifier of two classes: the share of the second that must be caught.
    sensitivity: float | None = Field(default=None, gt=0, lt=1)
    #: For `ph-fusion`: predict each day from the days before it alone.
    forecast: bool = False

    def limits(self, targets: Sequence[Column]) -> dict[str, Limit]:
        """By target name, for those that have one."""
        if self.limit is not None:
            if len(targets) > 1:
                raise InputError(
                    "--limit is for one target; name it with --target, or use --standard"
                )
            quantity = targets[0].parameter or (None if targets[0].as_written else targets[0].name)
            bound = "minimum" if quantity in _LIMITED_FROM_BELOW else "maximum"
            return {targets[0].name: Limit.model_validate({bound: self.limit})}
        standard = load_standard(self.standard) if self.standard else None
        limits = standard.limits if standard else {}
        return {each.name: limits[id] for each in targets if (id := each.parameter or "") in limits}
