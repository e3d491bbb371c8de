"""Sorts a reduced photo into even water and whatever differs from it."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from limnolens.arrays import Floats, Integers, Mask
from limnolens.imaging.card import layout
from limnolens.imaging.card.finding import FoundCard
from limnolens.imaging.geometry import Box
from limnolens.photos.reading import Photo

_GRID_SIDE = 256
_FIELD_SHARE = 0.33  # Of the frame: the part nearest its middle that is judged
_CARD_AND_HAND_MM = (
    layout.OUTLINE + 7 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]),
    np.array([[60.0, 120], [132, 120], [140, 180], [52, 180]]),
)

# Colours are compared as log ratios: lightness, red over green, and blue over yellow.
_OPPONENTS = np.array([[0.3, 0.55, 0.15], [1, -1, 0], [-0.5, -0.5, 1]], np.float32)
_NOISE_FLOOR = 0.01
_SPECK_TOLERANCE = np.array([0.4, 0.25, 0.3], np.float32)
_PATCH_TOLERANCE = np.array([0.24, 0.16, 0.22], np.float32)
_BROAD_SHARE = 0.015  # Of the frame: larger than a leaf


class Kind(IntEnum):
    WATER = 0
    CARD = 1
    MARGIN = 2  # Bank, horizon, hand, and what the far bank mirrors
    GLARE = 3
    SHADOW = 4
    DEBRIS = 5


@dataclass(frozen=True)
class Surface:
    pixels: Integers  # The reduced photo
    kinds: Integers
    field: Mask
    distance: Floats  # From the best place to measure, in frames
    roughness: float

    def shares(self) -> Floats:
        """Of the field, by kind."""
        counts = np.bincount(self.kinds[self.field], minlength=len(Kind))
        return counts / max(counts.sum(), 1)


def survey(photo: Photo, card: FoundCard | None, chosen: Box | None) -> Surface:
    factor = max(round(max(photo.pixels.shape) / _GRID_SIDE), 1)
    factor = min(factor, *photo.pixels.shape[:2])
    small = cv2.resize(
        photo.pixels, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA
    )
    covered = _card_mask(small.shape[:2], card, factor)
    distance = _distance(covered)
    field = _field(covered, distance, chosen)
    if np.count_nonzero(field) < 64:
        return Surface(small, np.full(covered.shape, Kind.CARD, np.uint8), field, distance, 0)
    logs = np.log(photo.profile.curve + _NOISE_FLOOR).astype(np.float32)
    colour = cv2.transform(logs.take(small), _OPPONENTS)
    ripple = _ripple(colour, field)
    residual = _residual(colour, field, distance, ripple)
    differs = _differs(residual, ripple, covered)
    whiteness = np.minimum.reduce(cv2.split(small)) / photo.white
    kinds = _sorted(differs, residual, whiteness, covered, field)
    return Surface(small, kinds, field, distance, float(ripple[0]))


def _card_mask(shape: tuple[int, ...], card: FoundCard | None, factor: int) -> Mask:
    mask = np.zeros(shape, np.uint8)
    for polygon in _CARD_AND_HAND_MM if card else ():
        assert card
        cv2.fillConvexPoly(mask, (card.project(polygon) / factor).clip(-1e4, 1e4).astype(int), 1)
    return mask.view(bool)


def _distance(covered: Mask) -> Floats:
    """From the middle, where the view angle is the protocol's. Below the card are boat and feet."""
    down, across = (np.linspace(-0.5, 0.5, size, dtype=np.float32) for size in covered.shape)
    distance = np.hypot(down[:, None], across)
    if covered.any():
        distance[int(np.flatnonzero(covered.any(axis=1)).mean()) :] += 0.15
    return np.asarray(distance)


def _field(covered: Mask, distance: Floats, chosen: Box | None) -> Mask:
    if chosen:
        field = np.zeros_like(covered)
        chosen.crop(field)[:] = True
        return field & ~covered
    free = np.sort(distance[::2, ::2][~covered[::2, ::2]])
    reach = free[min(int(_FIELD_SHARE * covered.size / 4), len(free) - 1)] if len(free) else 0
    return np.asarray(~covered & (distance <= reach))


def _ripple(colour: Floats, field: Mask) -> Floats:
    """Each opponent's standard deviation between nearby points, which broad patches leave alone."""
    spreads = [np.zeros(3, np.float32)]
    for values, inside in ((colour, field), (colour.swapaxes(0, 1), field.T)):
        pairs = (inside[6:] & inside[:-6])[::3, ::3]
        if pairs.any():
            steps = values[6::3, ::3][pairs] - values[:-6:3, ::3][pairs]
            spreads.append(np.median(np.abs(steps), axis=0) / 0.954)
    return np.asarray(np.max(spreads, axis=0))


def _residual(colour: Floats, field: Mask, distance: Floats, ripple: Floats) -> Floats:
    """Colour less the water's own, which is a plane: lens and view angle shade it gently."""
    stride = 3 if np.count_nonzero(field) > 2000 else 1
    rows, columns = (index * stride for index in np.nonzero(field[::stride, ::stride]))
    samples = cv2.blur(colour, (5, 5))[rows, columns]
    nearness = distance[rows, columns]
    fitted = np.median(samples[nearness <= np.median(nearness)], axis=0)
    places = np.column_stack([np.ones(len(rows)), rows - rows.mean(), columns - columns.mean()])
    plane = np.vstack([fitted, np.zeros((2, 3))])
    for _ in range(3):
        alike = np.all(np.abs(samples - places @ plane) < 0.6 * _PATCH_TOLERANCE + ripple, axis=1)
        if np.count_nonzero(alike) >= 16:
            kept = places[alike]
            plane = np.linalg.solve(kept.T @ kept + np.diag([0, 1, 1]), kept.T @ samples[alike])
    height, width = field.shape
    down = (np.arange(height) - rows.mean())[:, None, None] * plane[1] + plane[0]
    across = (np.arange(width) - columns.mean())[:, None] * plane[2]
    return np.asarray(colour - down.astype(np.float32) - across.astype(np.float32))


def _differs(residual: Floats, ripple: Floats, covered: Mask) -> Mask:
    speck = np.maximum(_SPECK_TOLERANCE, 4 * ripple)
    patch = np.maximum(_PATCH_TOLERANCE, 1.6 * ripple)
    found = np.zeros(covered.shape, bool)
    for channel, near, broad in zip(cv2.split(residual), speck, patch, strict=True):
        # Clipped, so that a bright speck does not pass for a patch.
        bounded = channel.clip(-near, near)
        bounded[covered] = 0
        found |= (np.abs(channel) > near) | (np.abs(cv2.blur(bounded, (13, 13))) > broad)
    return found & ~covered


def _sorted(
    differs: Mask, residual: Floats, whiteness: Floats, covered: Mask, field: Mask
) -> Integers:
    count, labels, stats, centres = cv2.connectedComponentsWithStats(differs.view(np.uint8))
    height, width = differs.shape
    left, top, across, down, area = stats.T
    members = labels[differs]

    def mean(values: Floats) -> Floats:
        return np.bincount(members, values[differs], count) / np.maximum(area, 1)

    lightness = residual[..., 0]
    lighter, redder, bluer = (mean(residual[..., axis]) for axis in range(3))
    grain = np.abs(lightness - cv2.blur(lightness, (3, 3)))
    rough = mean(grain) > max(0.06, 3 * float(np.median(grain[field][::5])))
    tinted = (np.abs(redder) > 0.35) | (np.abs(bluer) > 0.6)
    broad = area > _BROAD_SHARE * differs.size
    white = mean(whiteness > 0.9) > 0.1
    at_edge = (left == 0) | (top == 0) | (left + across == width) | (top + down == height)
    # Lighter water of the same colour beyond may be the sunlit part, and the middle a shadow.
    sunlit = (lighter > 0) & (lighter < 1.7) & (bluer < 0.05) & ~rough & ~tinted
    far = (top == 0) & (centres[:, 1] < 0.22 * height) & (across > 0.3 * width) & ~sunlit
    held = mean(cv2.dilate(covered.view(np.uint8), np.ones((3, 3), np.uint8))) > 0
    margin = far | (at_edge & broad & (rough | tinted) & ~white) | (held & (redder > 0.15))
    shaded = broad & ~tinted & ~rough & ((lighter < 0) | (at_edge & sunlit & ~white))
    shining = (lighter > 0) & (white | ~tinted)
    by_label = np.select([shaded, shining], [Kind.SHADOW, Kind.GLARE], Kind.DEBRIS).astype(np.uint8)
    by_label[0], margin[0] = Kind.WATER, False
    # Margins are forgiven only around a view that is mostly water.
    if np.count_nonzero(differs & field) < 0.45 * np.count_nonzero(field):
        by_label[margin] = Kind.MARGIN
    kinds = by_label[labels]
    kinds[(whiteness > 0.96) & (kinds != Kind.MARGIN)] = Kind.GLARE
    kinds[covered] = Kind.CARD
    return np.asarray(kinds)
