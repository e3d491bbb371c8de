"""Names what differs from the water: a bank to avoid, or glare, shadow and debris to count."""

import math
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from limnolens.arrays import Floats, Mask, Pixels
from limnolens.imaging.evenness import Departures, departures, sample_places
from limnolens.imaging.light_step import strongest_step
from limnolens.imaging.view import View
from limnolens.photos.reading import Photo

_BROAD_SHARE = 0.015  # Of the frame: larger than a leaf
_FAR_SHARE = 0.45  # Of the height: how far down a far bank and its reflection may reach
_LEAST_FIELD = 64  # Pixels


class Kind(IntEnum):
    WATER = 0
    CARD = 1  # And the hand
    FAR = 2  # The horizon, the far bank, and what they mirror
    NEAR = 3  # A bank, a hull or anything else that reaches in from the side
    GLARE = 4
    SHADOW = 5
    DEBRIS = 6


@dataclass(frozen=True)
class Surface:
    view: View
    kinds: Pixels
    roughness: float = 0
    light_step: float = 0  # Across the strongest straight edge, beyond what ripples could make

    def shares(self) -> Floats:
        """Of the field, by kind."""
        counts = np.bincount(self.kinds[self.view.field], minlength=len(Kind))
        return counts / max(counts.sum(), 1)


def survey(photo: Photo, view: View) -> Surface:
    if np.count_nonzero(view.field) < _LEAST_FIELD:
        return Surface(view, np.full(view.field.shape, Kind.CARD, np.uint8))
    found = departures(view, photo.profile)
    channels = cv2.split(view.pixels)
    white = np.minimum.reduce(channels) > 0.9 * photo.white
    burnt = (np.maximum.reduce(channels) > 0.96 * photo.white) & (white | (found.residual[0] > 0.5))
    grain = np.abs(found.residual[0] - cv2.blur(found.residual[0], (3, 3)))
    grain /= max(0.06, 3 * float(np.median(grain[::4, ::4][view.field[::4, ::4]])))
    blobs = _Blobs(found, view, white, grain)
    kinds = blobs.kinds().take(np.asarray(blobs.labels, np.intp))
    near_part = kinds[int(_FAR_SHARE * len(kinds)) :]
    near_part[near_part == Kind.FAR] = Kind.NEAR
    kinds[(kinds == Kind.SHADOW) & _is_tinted(*found.residual[1:])] = Kind.DEBRIS
    kinds[burnt & ~_is_margin(kinds)] = Kind.GLARE
    kinds[view.covered] = Kind.CARD
    # A lighter margin may be the only water in the sun, and the middle a shadow.
    sunlit = _is_margin(kinds) & view.field
    if sunlit.any():
        sunlit &= _looks_sunlit(found, grain)
    water = (kinds == Kind.WATER) | sunlit | ((kinds == Kind.SHADOW) & (found.residual[0] > 0))
    return Surface(view, kinds, found.ripple, _light_step(found, water & view.field))


class _Blobs:
    """The connected parts that differ from the water; each attribute has an entry a part."""

    def __init__(self, found: Departures, view: View, white: Mask, grain: Pixels) -> None:
        self._found, self._view = found, view
        _, self.labels, stats, centres = cv2.connectedComponentsWithStats(
            found.differs.view(np.uint8)
        )
        # Sums go by runs of one label, which are far fewer than the pixels.
        self._runs = np.flatnonzero(np.diff(self.labels.ravel(), prepend=-1) != 0)
        self._owners = self.labels.take(self._runs).astype(np.intp)
        height, width = view.field.shape
        left, top, across, down, self.area = stats.T
        self.broad = self.area > _BROAD_SHARE * view.field.size
        self.at_edge = (left == 0) | (top == 0) | (left + across == width) | (top + down == height)
        self.at_top = ((top == 0) | ((top + down < 0.33 * height) & self.at_edge)) & (
            across > 0.3 * width
        )
        self.high = centres[:, 1] < 0.24 * height
        self.lighter, self.redder, bluer = map(self._mean, found.residual)
        self.tinted, self.white = _is_tinted(self.redder, bluer), self._mean(white) > 0.1
        self.rough = self._mean(grain) > 1
        self.like_water = self.broad & ~self.rough & ~self.tinted & ~self.white

    def kinds(self) -> Pixels:
        found, field = self._found, self._view.field
        beside_card = cv2.dilate(self._view.covered.view(np.uint8), np.ones((3, 3), np.uint8))
        chroma = np.hypot(*map(self._mean, found.colour[1:]))
        water_chroma = math.hypot(*(np.median(plane[field][::9]) for plane in found.colour[1:]))
        paler = (self.lighter > 0) & (chroma < max(0.45, 0.9 * water_chroma))
        distinct = self._mean(found.speck) > 0.15
        # Margins are forgiven only around a view that is mostly water.
        open_view = np.count_nonzero(found.differs & field) < 0.5 * np.count_nonzero(field)
        land = self.broad & (self.rough | self.tinted) & ~self.white
        skin = (self._mean(found.colour[1]) > 0.12) & (self.at_edge | (self.redder > 0.1))
        rules = {
            Kind.FAR: open_view & self.at_top & (self.high | land),
            Kind.CARD: open_view & (self._mean(beside_card) > 0) & skin & ~self.like_water,
            Kind.NEAR: open_view & self.at_edge & land,
            Kind.SHADOW: self.like_water & ((self.lighter < 0) | (self.at_edge & distinct)),
            Kind.WATER: ~distinct & ~self.tinted & ~self.white,  # Swell
            Kind.GLARE: paler & (self.white | self.broad | (self.area < 25)),
        }
        kinds = np.select(list(rules.values()), list(rules), Kind.DEBRIS).astype(np.uint8)
        kinds[0] = Kind.WATER
        return kinds

    def _mean(self, values: Pixels) -> Floats:
        by_run = np.add.reduceat(values.astype(np.float32, copy=False).ravel(), self._runs)
        sums = np.bincount(self._owners, by_run, len(self.area))
        return np.asarray(sums / np.maximum(self.area, 1))


def _is_tinted(redder: Pixels, bluer: Pixels) -> Mask:
    """Further off in colour than shade makes water."""
    return (np.abs(redder) > 0.35) | (np.abs(bluer) > 0.6)


def _looks_sunlit(found: Departures, grain: Pixels) -> Mask:
    """Smooth, and lighter in the water's colour: the sky is far lighter, or bluer."""
    lighter, redder, bluer = (cv2.blur(plane, (7, 7)) for plane in found.residual)
    alike = (lighter > 0) & (lighter < 1.7) & (bluer < 0.3) & ~_is_tinted(redder, bluer)
    return np.asarray(alike & (cv2.blur(grain, (7, 7)) < 1))


def _is_margin(kinds: Pixels) -> Mask:
    return np.asarray((kinds == Kind.FAR) | (kinds == Kind.NEAR))


def _light_step(found: Departures, water: Mask) -> float:
    rows, columns, trends = sample_places(water, 4)
    if len(rows) < _LEAST_FIELD:
        return 0
    light = found.colour[0][rows, columns].astype(float)
    step = strongest_step(light, trends[:, 1:3], trends, least_side=0.12)
    return max(step.height - 0.85 * step.scatter, 0)
