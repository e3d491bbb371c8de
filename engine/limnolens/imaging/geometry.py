"""Places in a photo, as shares of its width and height, so that they hold at any size."""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from limnolens.arrays import Floats, Pixels
from limnolens.errors import InputError

Share = Annotated[float, Field(ge=0, le=1)]


class Box(BaseModel, frozen=True):
    left: Share
    top: Share
    right: Share
    bottom: Share

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if min(self.right - self.left, self.bottom - self.top) < 0.02:
            raise ValueError("a box must span at least 0.02 of the width and of the height")
        return self

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> Box.parse("0.3, 0.1, 0.7, 0.4").right
        0.7
        """
        try:
            return cls.model_validate(dict(zip(cls.model_fields, text.split(","), strict=True)))
        except ValueError:
            raise InputError(
                f"{text!r} is not a region; give LEFT,TOP,RIGHT,BOTTOM as shares of the upright "
                "photo, such as 0.3,0.1,0.7,0.4"
            ) from None

    @property
    def centre(self) -> Floats:
        return np.array([(self.left + self.right) / 2, (self.top + self.bottom) / 2])

    def crop(self, pixels: Pixels) -> Pixels:
        """A view of at least one pixel."""
        height, width = pixels.shape[:2]
        top, left = int(self.top * height + 1e-6), int(self.left * width + 1e-6)
        bottom, right = round(self.bottom * height), round(self.right * width)
        return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]


def radius(points: Floats, shape: tuple[int, ...]) -> Floats:
    """How far points, given as shares, lie from the frame's centre: 1 at a corner."""
    size = np.array([shape[1], shape[0]])
    return np.asarray(np.linalg.norm((2 * points - 1) * size, axis=-1) / np.linalg.norm(size))
