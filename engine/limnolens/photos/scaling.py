"""Reducing pixels by a whole factor, which takes OpenCV's fast path."""

import cv2
import numpy as np

from limnolens.arrays import Pixels


def halving_factor(size: tuple[int, ...], side: int | None) -> int:
    """The largest power of two that leaves the long side at least `side`; 1 for None.

    >>> [halving_factor((width, 480), 960) for width in (640, 3000, 4032)]
    [1, 2, 4]
    """
    return 1 << max((max(size) // side).bit_length() - 1, 0) if side else 1


def reduced(pixels: Pixels, factor: int) -> Pixels:
    factor = min(factor, *pixels.shape[:2])
    if factor < 2:
        return pixels
    if factor > 2 and factor % 2 == 0:  # Halving is several times faster than any other factor.
        return reduced(reduced(pixels, 2), factor // 2)
    height, width = (size // factor for size in pixels.shape[:2])
    whole = pixels[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA))
