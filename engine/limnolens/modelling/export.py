"""Turning fitted estimators into ONNX graphs, each checked against what it came from."""

import hashlib

import numpy as np
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import DoubleTensorType, FloatTensorType

from limnolens.arrays import Floats
from limnolens.inference.card import Part
from limnolens.inference.graphs import Graph
from limnolens.modelling.dataset import Dataset
from limnolens.modelling.predictors import FittedPart, Publishable

# Pinned, so that a newer converter does not write what an older runtime cannot read.
_OPSETS = {"": 17, "ai.onnx.ml": 3}
_IR_VERSION = 8
_ROWS_CHECKED = 2000
_TOLERANCE = 1e-4


def export(predictor: Publishable, data: Dataset) -> tuple[list[Part], dict[str, bytes]]:
    """The card's entry for each part, and the files, named by their content."""
    parts, files = [], {}
    for fitted in predictor.parts():
        content = _convert(fitted)
        check_export(fitted, content, data.at_most(_ROWS_CHECKED, 0).matrix(fitted.features))
        digest = hashlib.sha256(content).hexdigest()
        file = f"{fitted.name}-{digest[:12]}.onnx"
        files[file] = content
        parts.append(
            Part(
                name=fitted.name,
                file=file,
                sha256=digest,
                features=fitted.features,
                weight=fitted.weight,
            )
        )
    return parts, files


def check_export(fitted: FittedPart, content: bytes, matrix: Floats) -> None:
    expected = fitted.estimator.predict(matrix)
    gap = np.abs(Graph(content)(matrix) - expected).max()
    if not gap <= _TOLERANCE * max(np.abs(expected).max(), 1):
        raise RuntimeError(f"the exported {fitted.name} differs from the fitted one by {gap:.3g}")


def _convert(fitted: FittedPart) -> bytes:
    tensor = DoubleTensorType if fitted.double_precision else FloatTensorType
    entry = [("features", tensor([None, len(fitted.features)]))]
    graph = convert_sklearn(fitted.estimator, fitted.name, entry, target_opset=_OPSETS)
    graph.ir_version = _IR_VERSION
    # The converter lists operator sets in no fixed order, which would change the file's hash.
    graph.opset_import.sort(key=lambda opset: opset.domain)
    return bytes(graph.SerializeToString())
