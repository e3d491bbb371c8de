"""What the analyst can tell `train`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from limnolens.chemistry.standards import Limit, Standard, load_standard
from limnolens.errors import InputError
from limnolens.inference.inputs import Calibration, Column

# For these, more is better, so a single number is a minimum.
_LIMITED_FROM_BELOW = ("dissolved_oxygen", "oxygen_saturation", "secchi_depth")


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
    standard: str | Standard | None = None
    #: Which photos to train on, or how they were calibrated where the table does not say.
    calibration: Calibration | None = None
    #: Whether to use sky-corrected colour. By default it is used if every photo has it.
    sky: bool | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)

    def limits(self, targets: Sequence[Column]) -> dict[str, Limit]:
        """By target name, for those that have one."""
        if self.limit is not None:
            if len(targets) > 1:
                raise InputError(
                    "--limit is for one target; name it with --target, or use --standard"
                )
            bound = "minimum" if targets[0].parameter in _LIMITED_FROM_BELOW else "maximum"
            return {targets[0].name: Limit.model_validate({bound: self.limit})}
        standard = load_standard(self.standard) if isinstance(self.standard, str) else self.standard
        limits = standard.limits if standard else {}
        return {each.name: limits[id] for each in targets if (id := each.parameter or "") in limits}
