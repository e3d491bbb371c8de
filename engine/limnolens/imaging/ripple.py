"""Ripple correction: equation 2 of the Beira Lake study."""

import cv2
import numpy as np

from limnolens.arrays import Pixels

DEVIATIONS = 1.5


def correct_ripples(pixels: Pixels) -> Pixels:
    """Replaces a value over 1.5 standard deviations from its channel's mean by its 3 × 3 median.

    One pass, each channel by itself, with the edge pixels repeated beyond the border.
    """
    pixels = np.ascontiguousarray(pixels)
    means, deviations = (np.ravel(each) for each in cv2.meanStdDev(pixels))
    corrected = []
    for channel, mean, reach in zip(cv2.split(pixels), means, DEVIATIONS * deviations, strict=True):
        lowest, highest = int(np.ceil(mean - reach)), int(np.floor(mean + reach))
        rippled = (channel < lowest) | (channel > highest)
        corrected.append(cv2.copyTo(cv2.medianBlur(channel, 3), rippled.view(np.uint8), channel))
    return np.asarray(cv2.merge(corrected))
