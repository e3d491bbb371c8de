from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from limnolens.chemistry.standards import Limit, load_standard
from limnolens.inference.decisions import decide
from limnolens.inference.inputs import ColourInputs, Scale
from limnolens.inference.intervals import Intervals
from limnolens.inference.measured import measured_estimate
from limnolens.inference.reasons import shapley_values

AT_MOST_5, AT_LEAST_5, PH = Limit(maximum=5), Limit(minimum=5), Limit(minimum=6, maximum=8.5)


@pytest.mark.parametrize(
    ("low", "high", "limit", "options", "expected"),
    [
        (1, 5, AT_MOST_5, {}, "complies"),
        (5, 9, AT_MOST_5, {}, "uncertain"),
        (5.01, inf, AT_MOST_5, {}, "exceeds"),
        (5, 9, AT_LEAST_5, {}, "complies"),
        (1, 4.9, AT_LEAST_5, {}, "exceeds"),
        (6, 8.5, PH, {}, "complies"),
        (5, 9, PH, {}, "uncertain"),
        (8.6, 9, PH, {}, "exceeds"),
        (1, 2, None, {}, "no-limit"),
        (nan, nan, AT_MOST_5, {}, "unreliable"),
        (1, 2, None, {"reliable": False}, "unreliable"),
        (1, 2, AT_MOST_5, {"confirmed": False}, "uncertain"),
        (6, 7, AT_MOST_5, {"confirmed": False}, "exceeds"),
        (3, 4.9, AT_MOST_5, {"margin": (2.7, 5.2)}, "uncertain"),
        (5.1, 7, AT_MOST_5, {"margin": (4.8, 7.3)}, "exceeds"),
        (5, 5, AT_MOST_5, {"qualifier": "<"}, "complies"),
        (10, 10, AT_MOST_5, {"qualifier": "<"}, "uncertain"),
        (5, 5, AT_LEAST_5, {"qualifier": "<"}, "exceeds"),
        (5, 5, AT_MOST_5, {"qualifier": ">"}, "exceeds"),
        (4, 4, AT_MOST_5, {"qualifier": ">"}, "uncertain"),
    ],
)
def test_decisions(low, high, limit, options, expected):
    assert decide(low, high, limit, **options) == expected


@given(st.lists(st.tuples(st.floats(4, 10), st.floats(0, 3)), min_size=1, max_size=8))
def test_a_grid_is_decided_as_its_cells_are(cells):
    low, width = np.array([cells, cells]).T
    expected = [decide(start, start + extent, PH) for start, extent in cells]
    assert decide(low, low + width, PH)[:, 1].tolist() == expected


def test_a_detection_limit_above_the_standard_is_uncertain():
    estimate = measured_estimate("turbidity", 10, load_standard("beira-lake"), "<")
    assert (estimate.decision, estimate.low, estimate.high) == ("uncertain", None, 10)
    assert estimate.source == "lab"


def test_the_chance_of_complying_agrees_with_the_interval():
    intervals = Intervals(Scale(log=True), np.log([2.5, 5, 10]), np.log([2, 2, 2]))
    assert intervals.chance_within(AT_MOST_5) == pytest.approx([0.95, 0.5, 0.05])
    assert intervals.chance_within(AT_LEAST_5) == pytest.approx([0.05, 0.5, 0.95])


@given(st.lists(st.floats(0.001, 1), min_size=3, max_size=3))
def test_colour_factors_lose_nothing(reflectance):
    inputs = ColourInputs()
    assert inputs.reflectance(inputs.factors(np.array(reflectance))) == pytest.approx(reflectance)


def test_hues_either_side_of_red_are_neighbours():
    inputs, reds = ColourInputs(), np.array([[0.1, 0.05, 0.049], [0.1, 0.049, 0.05]])
    assert np.ptp(inputs.features(inputs.factors(reds))["hsv_h"]) < 5


def test_shapley_values_split_an_interaction_evenly():
    def predict(rows):
        return rows[:, 0] * rows[:, 2] + 3 * rows[:, 1]

    values = shapley_values(predict, np.array([[2.0, 1, 5, 9]]), np.zeros((1, 4)))
    assert values[0] == pytest.approx([5, 3, 5, 0])
