"""Finds the card in a photo by its markers."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from limnolens.arrays import Floats, Integers, Mask
from limnolens.imaging.card import layout
from limnolens.photos.scaling import reduced

MARKERS_NEEDED = 3
# Reduction and threshold window of each try, cheapest first; the later ones only when a card shows.
_FIRST_SEARCH = (2, 15)
_FURTHER_SEARCHES = ((1, 13), (4, 9), (0.5, 21), (1, 41))
# A frame with no black-on-white edge anywhere holds no card, and is not searched.
_MIN_EDGE_CONTRAST = 0.3
_MAX_MISFIT = 0.3  # Of a marker's side


@dataclass(frozen=True)
class FoundCard:
    markers: dict[int, Floats]  # Corners in pixels, by marker id
    homography: Floats  # From the card's millimetres to pixels

    def project(self, points_mm: Floats) -> Floats:
        points = np.asarray(points_mm, dtype=float).reshape(-1, 1, 2)
        return np.asarray(cv2.perspectiveTransform(points, self.homography)[:, 0], dtype=float)

    def flattened(self, pixels: Integers, pixels_per_mm: int) -> Integers:
        """The card as seen from straight above; zero where it leaves the frame."""
        step = 1 / pixels_per_mm
        to_mm = np.array([[step, 0, step / 2], [0, step, step / 2], [0, 0, 1]])
        size = (layout.WIDTH_MM * pixels_per_mm, layout.HEIGHT_MM * pixels_per_mm)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpPerspective(pixels, self.homography @ to_mm, size, flags=flags))


def find_card(green: Integers) -> FoundCard | None:
    """The card, from as many markers as show; it can be measured from `MARKERS_NEEDED` on."""
    darkest, brightest = cv2.minMaxLoc(green)[:2]
    grey = cv2.convertScaleAbs(green, alpha=255 / max(brightest, 1))
    if brightest - darkest < _MIN_EDGE_CONTRAST * brightest or not _has_edges(grey):
        return None
    markers = _detect(grey, *_FIRST_SEARCH)
    for number, search in enumerate(_FURTHER_SEARCHES):
        if len(markers) == len(layout.MARKERS) or (number > 0 and len(markers) == MARKERS_NEEDED):
            break
        if number == 1 and not markers and not has_card_shape(green):
            break
        markers = _detect(grey, *search) | markers
    return _fitted(markers) if markers else None


def has_card_shape(channel: Integers) -> bool:
    """A light quadrilateral with a dark middle: the card, even when too blurred to be read."""
    small = reduced(channel, 2 * max(max(channel.shape) // 400, 1))
    usual, lightest = float(np.median(small[::4, ::4])), float(small.max())
    if lightest - usual < _MIN_EDGE_CONTRAST * lightest:
        return False
    # The higher thresholds part the card from the hand.
    return any(
        _shows_card(small, np.roll(corners, turn, axis=0))
        for level in (0.3, 0.55, 0.8)
        for corners in _quadrilaterals(small > usual + level * (lightest - usual))
        for turn in range(4)
    )


def _quadrilaterals(light: Mask) -> Iterator[Floats]:
    joined = cv2.morphologyEx(light.view(np.uint8), cv2.MORPH_CLOSE, np.ones((13, 13), np.uint8))
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(contour)
        if len(hull) >= 4 and 0.02 < cv2.contourArea(hull) / light.size < 0.7:
            yield np.asarray(cv2.approxPolyN(hull, 4), dtype=float).reshape(-1, 2)


def _shows_card(channel: Integers, corners: Floats) -> bool:
    homography = cv2.getPerspectiveTransform(layout.OUTLINE.astype("f"), corners.astype("f"))
    flat = FoundCard({}, np.asarray(homography, dtype=float)).flattened(channel, 1)
    seen = [flat[int(patch.centre[1]), int(patch.centre[0])] for patch in layout.PATCHES]
    return bool(np.ptp(seen) and np.corrcoef(seen, list(layout.PATCHES.values()))[0, 1] > 0.75)


def _has_edges(grey: Integers) -> bool:
    sparse = np.ascontiguousarray(grey[::4, ::4])
    contrast = cv2.morphologyEx(sparse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.count_nonzero(contrast > 255 * _MIN_EDGE_CONTRAST) > 50


def _detect(grey: Integers, reduction: float, window: int) -> dict[int, Floats]:
    if reduction < 1:
        grey = cv2.resize(grey, None, fx=1 / reduction, fy=1 / reduction)
    grey = reduced(grey, int(reduction))
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = window
    settings.adaptiveThreshConstant = 12  # Above most ripples, whose outlines are slow to trace.
    settings.minMarkerPerimeterRate = 0.05
    settings.polygonalApproxAccuracyRate = 0.06
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
    corners, ids, _ = cv2.aruco.ArucoDetector(layout.DICTIONARY, settings).detectMarkers(grey)
    return {
        int(marker_id): (found.reshape(4, 2).astype(float) + 0.5) * reduction - 0.5
        for marker_id, found in zip(() if ids is None else ids.ravel(), corners, strict=True)
        if marker_id in layout.MARKERS
    }


def _fitted(markers: dict[int, Floats]) -> FoundCard:
    on_card = np.concatenate([layout.MARKERS[marker_id].corners for marker_id in markers])
    in_photo = np.concatenate(list(markers.values()))
    card = FoundCard(markers, np.asarray(cv2.findHomography(on_card, in_photo)[0], dtype=float))
    side = np.linalg.norm(in_photo[0] - in_photo[2]) / np.sqrt(2)
    if len(markers) > 1 and np.abs(card.project(on_card) - in_photo).max() > _MAX_MISFIT * side:
        # Markers of two cards, or a folded one: one marker shows a card, but measures nothing.
        return _fitted(dict([next(iter(markers.items()))]))
    return card
