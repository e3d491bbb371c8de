"""Our tile-by-tile reading, against pillow-heif's decode of the whole picture."""

import io
from contextlib import suppress
from functools import cache

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from limnolens.errors import InputError
from limnolens.photos.heif_grid import read_grid
from limnolens.photos.heif_tiles import decode_tiles
from limnolens.photos.reading import read_photo

COLOURS = np.random.default_rng(0).integers(30, 220, (4, 5, 3), np.uint8)
# Neither side is a whole number of tiles.
PICTURE = cv2.resize(COLOURS, (304, 200), interpolation=cv2.INTER_CUBIC)


@cache
def heic(orientation=1, **settings):
    image, buffer = Image.fromarray(PICTURE), io.BytesIO()
    image.getexif()[0x0112] = orientation
    heif = pillow_heif.from_bytes("RGB", image.size, image.tobytes())
    heif.save(buffer, exif=image.getexif().tobytes(), tile_size=128, quality=80, **settings)
    return buffer.getvalue()


def difference(pixels, data):
    whole = np.asarray(pillow_heif.open_heif(data))[..., :3]
    factor = round(len(whole) / len(pixels))
    assert pixels.shape[:2] == (whole.shape[0] // factor, whole.shape[1] // factor)
    whole = whole[: factor * pixels.shape[0], : factor * pixels.shape[1]].astype(np.float32)
    return pixels - cv2.resize(whole, pixels.shape[1::-1], interpolation=cv2.INTER_AREA)


def assert_alike(pixels, data, full_range=True):
    apart = difference(pixels, data)
    # libheif stretches limited range by 256 / 219, where H.273 has 255 / 219.
    assert np.abs(apart.mean(axis=(0, 1))).max() < (0.25 if full_range else 0.8)
    assert np.abs(apart).mean() < 0.8


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
@pytest.mark.parametrize("factor", [2, 8])
def test_tiles_are_placed_and_turned(orientation, factor):
    assert_alike(decode_tiles(read_grid(heic(orientation)), factor), heic(orientation))


@pytest.mark.parametrize("matrix", [1, 6, 9])
@pytest.mark.parametrize("full_range", [0, 1])
def test_each_way_of_coding_colour(matrix, full_range):
    data = heic(matrix_coefficients=matrix, full_range_flag=full_range)
    assert_alike(decode_tiles(read_grid(data), 4), data, full_range)


@pytest.mark.parametrize("kind", [{"orientation": 2}, {"orientation": 5}, {"chroma": 444}])
def test_what_phones_do_not_write_is_still_read(kind):
    assert np.abs(difference(read_photo(heic(**kind), "a.heic", 70).pixels, heic(**kind))).max() < 2


@pytest.mark.parametrize("name", ["galaxy_s24fe.heic", "nokia83_hdr.heif", "xiaomi.heic"])
def test_real_files(public_data, name):
    data = (public_data / "photos" / "phones" / name).read_bytes()
    assert_alike(decode_tiles(read_grid(data), 4), data, full_range="nokia" not in name)


@pytest.mark.parametrize("share", [0.5, 0.9, 0.995])
@pytest.mark.parametrize(("orientation", "side"), [(1, 70), (1, None), (2, 70)])
def test_a_cut_off_file_is_refused(share, orientation, side):
    whole = heic(orientation)
    with pytest.raises(InputError, match="cut off"):
        read_photo(whole[: int(share * len(whole))], "a.heic", side)


@given(st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_container_gives_a_photo_or_a_plain_refusal(damage):
    data = bytearray(heic())
    for place, byte in damage:
        data[place] = byte
    with suppress(InputError):
        assert read_photo(bytes(data), "a.heic", side=70).pixels.shape[2] == 3
