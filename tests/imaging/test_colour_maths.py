import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage import color

from limnolens.imaging.features import COLOUR_SPACES, FEATURE_NAMES, colour_features
from limnolens.imaging.forel_ule import forel_ule, hue_angle
from limnolens.imaging.light_step import strongest_step
from limnolens.imaging.ripple import correct_ripples
from limnolens.photos import srgb
from limnolens.simulation.spectra import colour

encoded_colours = arrays(float, 3, elements=st.integers(1, 255).map(lambda code: code / 255))


def by_space(encoded):
    features = dict(zip(FEATURE_NAMES, colour_features(srgb.decode(encoded)), strict=True))
    return {space: [features[name] for name in names] for space, names in COLOUR_SPACES.items()}


@given(encoded_colours)
def test_features_agree_with_scikit_image(rgb):
    ours = by_space(rgb)
    assert ours["rgb"] == pytest.approx(rgb)
    assert ours["lab"] == pytest.approx(color.rgb2lab(rgb), abs=0.05)
    assert ours["hsv"] == pytest.approx(color.rgb2hsv(rgb) * (360, 1, 1), abs=1e-6)
    assert ours["yuv"] == pytest.approx(color.rgb2yuv(rgb), abs=1e-4)
    assert ours["xyz"] == pytest.approx(color.rgb2xyz(rgb), abs=3e-4)
    assert ours["ratio"] == pytest.approx([rgb[0] / rgb[1], rgb[1] / rgb[2], rgb[0] / rgb[2]])


@given(encoded_colours)
def test_features_agree_with_colour_science(rgb):
    ours, xyz = by_space(rgb), colour.sRGB_to_XYZ(rgb)
    assert ours["xyz"] == pytest.approx(xyz, abs=1e-6)
    assert ours["lab"] == pytest.approx(colour.XYZ_to_Lab(xyz), abs=0.02)
    assert ours["hsv"] == pytest.approx(colour.RGB_to_HSV(rgb) * (360, 1, 1), abs=1e-6)


def equation_2(pixels):
    corrected, padded = pixels.copy(), np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
    for y, x, channel in np.ndindex(pixels.shape):
        values = pixels[..., channel]
        if abs(values[y, x] - values.mean()) > 1.5 * values.std():
            corrected[y, x, channel] = np.median(padded[y : y + 3, x : x + 3, channel])
    return corrected


@given(
    arrays(
        st.sampled_from([np.uint8, np.uint16]),
        st.tuples(st.integers(2, 9), st.integers(2, 9), st.just(3)),
    )
)
def test_ripple_correction_is_equation_2(pixels):
    assert np.array_equal(correct_ripples(pixels), equation_2(pixels))


@pytest.mark.parametrize(
    ("rgb", "angle", "scale_class"),
    [
        ((60, 110, 160), 223.04, 2),
        ((90, 130, 90), 92.18, 9),
        ((140, 120, 70), 42.63, 16),
        ((120, 80, 40), 26.68, 19),
    ],
)
def test_forel_ule(rgb, angle, scale_class):
    found = hue_angle(srgb.decode(np.array(rgb) / 255))
    assert (round(found, 2), forel_ule(found)) == (angle, scale_class)


def test_grey_and_purple_are_off_the_scale():
    assert hue_angle([0.2, 0.2, 0.2]) is None
    assert forel_ule(hue_angle([0.2, 0.05, 0.3])) is None


@given(st.floats(0, np.pi), st.floats(-1, 1))
def test_a_step_is_found_and_a_slope_is_not(angle, slope):
    places = np.random.default_rng(0).uniform(-0.5, 0.5, (800, 2))
    trends = np.column_stack([np.ones(800), places])
    shaded = places @ (np.cos(angle), np.sin(angle)) > 0.1
    light = slope * places[:, 0]
    assert strongest_step(light, places, trends, 0.1).height < 1e-6
    assert 0.3 < strongest_step(light - 0.5 * shaded, places, trends, 0.1).height < 0.55
