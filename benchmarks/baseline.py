"""The Beira Lake study's photo method, written plainly: what we are timed and scored against.

As a script: python -m benchmarks.baseline [FORESTS.joblib] REFERENCE PHOTO...
"""

import sys

import cv2
import numpy as np
from scipy.ndimage import median_filter
from skimage import color


def centre(path: str) -> np.ndarray:
    image = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB)
    top, left = (max(size - 400, 0) // 2 for size in image.shape[:2])
    return image[top : top + 400, left : left + 400].astype(float)


def without_ripples(crop: np.ndarray) -> np.ndarray:
    rippled = np.abs(crop - crop.mean(axis=(0, 1))) > 1.5 * crop.std(axis=(0, 1))
    return np.where(rippled, median_filter(crop, size=(3, 3, 1), mode="nearest"), crop)


def sheet_mean(path: str) -> np.ndarray:
    return centre(path).mean(axis=(0, 1))


def features(path: str, sheet: np.ndarray) -> np.ndarray:
    rgb = without_ripples(centre(path)).mean(axis=(0, 1)) / sheet
    spaces = [
        convert(rgb) for convert in (color.rgb2lab, color.rgb2hsv, color.rgb2yuv, color.rgb2xyz)
    ]
    return np.concatenate([rgb, *spaces, rgb[[0, 1, 0]] / rgb[[1, 2, 2]]])


if __name__ == "__main__":
    forests = {}
    if sys.argv[1].endswith(".joblib"):
        import joblib

        forests = joblib.load(sys.argv.pop(1))
    white = sheet_mean(sys.argv[1])
    for photo in sys.argv[2:]:
        row = features(photo, white)
        estimates = {name: forest.predict([row])[0] for name, forest in forests.items()}
        print(photo, row.round(4).tolist(), estimates)
