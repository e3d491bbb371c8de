"""How the card lies: its slant to the camera and, where gravity is recorded, to the level."""

import math

import numpy as np
from pydantic import BaseModel

from limnolens.arrays import Floats
from limnolens.imaging.card.finding import FoundCard
from limnolens.photos.reading import Photo

VIEW_ANGLE_DEG = 40  # From straight down: little reflected sky, and no photographer's shadow
MAIN_CAMERA_35MM = 26
_FULL_FRAME_DIAGONAL_MM = 43.27


class CardPose(BaseModel, frozen=True):
    tilt_deg: float  # From level
    measured: bool  # False: as if the phone were held at the protocol's angle


def focal_length_px(shape: tuple[int, ...], focal_length_35mm: float | None) -> float:
    return (
        (focal_length_35mm or MAIN_CAMERA_35MM) / _FULL_FRAME_DIAGONAL_MM * math.hypot(*shape[:2])
    )


def gravity_at(view_angle_deg: float) -> Floats:
    """Down, for a camera with no roll: x right, y down the picture, z into it."""
    angle = math.radians(view_angle_deg)
    return np.array([0, math.sin(angle), math.cos(angle)])


def card_pose(card: FoundCard, photo: Photo) -> CardPose:
    height, width = photo.pixels.shape[:2]
    focal = focal_length_px(photo.pixels.shape, photo.metadata.focal_length_35mm)
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    across, along, _ = np.linalg.solve(camera, card.homography).T
    into_card = np.cross(across, along)
    down = photo.metadata.down
    # An editor that turns the pixels upright leaves gravity pointing sideways.
    measured = down is not None and down[1] > abs(down[0]) - 0.2
    gravity = np.array(down) if measured else gravity_at(VIEW_ANGLE_DEG)
    cosine = abs(into_card @ gravity) / np.linalg.norm(into_card)
    return CardPose(tilt_deg=round(math.degrees(math.acos(min(cosine, 1))), 1), measured=measured)
