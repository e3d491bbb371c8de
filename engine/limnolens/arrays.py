"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
# A picture, or a plane of one. OpenCV's own types do not tell whole numbers from floats.
Pixels = NDArray[Any]
