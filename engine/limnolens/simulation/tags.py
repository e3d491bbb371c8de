"""Writes a rendered photo as a JPEG with the tags that a phone would add."""

import io
import struct
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

import piexif
from PIL import Image

from limnolens.arrays import Floats, Pixels
from limnolens.imaging.viewing import MAIN_CAMERA_35MM

_SECONDS_PER_GAIN = 1 / 4000  # At ISO 50 and f/1.8, under a high sun


@dataclass(frozen=True)
class Visit:
    latitude: float = 6.9172
    longitude: float = 79.8532
    time: datetime = datetime(2026, 3, 14, 9, 30, tzinfo=timezone(timedelta(hours=5.5)))


def tagged_jpeg(
    pixels: Pixels, device: str, gain: float, visit: Visit, down: Floats | None
) -> bytes:
    offset = visit.time.strftime("%z")
    exif = {
        piexif.ExifIFD.DateTimeOriginal: visit.time.strftime("%Y:%m:%d %H:%M:%S"),
        piexif.ExifIFD.OffsetTimeOriginal: f"{offset[:3]}:{offset[3:]}",
        piexif.ExifIFD.ExposureTime: (max(round(gain * _SECONDS_PER_GAIN * 1e7), 1), 10**7),
        piexif.ExifIFD.ISOSpeedRatings: 50,
        piexif.ExifIFD.FNumber: (18, 10),
        piexif.ExifIFD.FocalLengthIn35mmFilm: MAIN_CAMERA_35MM,
    } | ({} if down is None else {piexif.ExifIFD.MakerNote: _gravity_note(down)})
    gps = {
        piexif.GPSIFD.GPSLatitudeRef: "N" if visit.latitude >= 0 else "S",
        piexif.GPSIFD.GPSLatitude: _degrees(visit.latitude),
        piexif.GPSIFD.GPSLongitudeRef: "E" if visit.longitude >= 0 else "W",
        piexif.GPSIFD.GPSLongitude: _degrees(visit.longitude),
        piexif.GPSIFD.GPSHPositioningError: (4, 1),
    }
    image = {
        piexif.ImageIFD.Model: device,
        piexif.ImageIFD.Orientation: 1,
        piexif.ImageIFD.ImageDescription: "Rendered by Limnolens; not a real photo",
    }
    buffer = io.BytesIO()
    tags = piexif.dump({"0th": image, "Exif": exif, "GPS": gps})
    Image.fromarray(pixels).save(buffer, "JPEG", quality=90, exif=tags)
    return buffer.getvalue()


def _degrees(angle: float) -> tuple[tuple[int, int], ...]:
    minutes, seconds = divmod(round(abs(angle) * 3_600_000), 60_000)
    return (minutes // 60, 1), (minutes % 60, 1), (seconds, 1000)


def _gravity_note(down: Floats) -> bytes:
    """Apple's maker note with its acceleration tag alone, for a phone on its side."""
    parts = [
        number for axis in (-down[1], -down[0], -down[2]) for number in (round(axis * 1e4), 10**4)
    ]
    return b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII6i", 1, 8, 10, 3, 32, 0, *parts)
