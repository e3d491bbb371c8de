"""Reducing pixels by a whole factor, which takes OpenCV's fast path."""

import cv2
import numpy as np

from limnolens.arrays import Pixels


def reduced(pixels: Pixels, factor: int) -> Pixels:
    factor = min(factor, *pixels.shape[:2])
    if factor < 2:
        return pixels
    if factor > 2 and factor % 2 == 0:  # Halving is several times faster than any other factor.
        return reduced(reduced(pixels, 2), factor // 2)
    height, width = (size // factor for size in pixels.shape[:2])
    whole = pixels[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA))
