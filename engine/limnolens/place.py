"""Where a sample was taken: as the collector gave it, or else by its photos' best fix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from limnolens.examination import Examination
from limnolens.photos.metadata import is_position
from limnolens.protocol import FieldNotes

_EARTH_RADIUS_M = 6_371_000


@dataclass(frozen=True)
class Place:
    latitude: float | None = None
    longitude: float | None = None
    accuracy_m: float | None = None
    source: Literal["given", "exif"] | None = None

    def metres_to(self, other: "Place") -> float:
        """For nearby places. NaN, which is neither near nor far, when one is unknown."""
        if self.latitude is None or self.longitude is None:
            return math.nan
        if other.latitude is None or other.longitude is None:
            return math.nan
        east = (self.longitude - other.longitude + 180) % 360 - 180
        degrees = math.hypot(
            self.latitude - other.latitude, east * math.cos(math.radians(self.latitude))
        )
        return _EARTH_RADIUS_M * math.radians(degrees)


def place_of(photos: Sequence[Examination], field: FieldNotes | None = None) -> Place:
    if (
        field
        and field.latitude is not None
        and field.longitude is not None
        and is_position(field.latitude, field.longitude)
    ):
        return Place(field.latitude, field.longitude, field.accuracy_m, "given")
    located = [each.metadata for each in photos if each.metadata.latitude is not None]
    best = min(located, key=lambda each: each.accuracy_m or math.inf, default=None)
    return Place(best.latitude, best.longitude, best.accuracy_m, "exif") if best else Place()


def moved_to(photo: Examination, place: Place) -> Examination:
    position = {"latitude": place.latitude, "longitude": place.longitude}
    return photo.model_copy(update={"metadata": photo.metadata.model_copy(update=position)})
