"""How far from level the card lies."""

import numpy as np
from pydantic import BaseModel

from limnolens.imaging import viewing
from limnolens.imaging.card.finding import FoundCard
from limnolens.photos.reading import Photo


class CardPose(BaseModel, frozen=True):
    tilt_deg: float
    measured: bool  # False: gravity is not recorded, so the protocol's view angle is assumed


def card_pose(card: FoundCard, photo: Photo) -> CardPose:
    height, width = photo.pixels.shape[:2]
    camera = viewing.camera_matrix(width, height, photo.metadata.focal_length_35mm)
    across, along, _ = np.linalg.solve(camera, card.homography).T
    recorded = viewing.recorded_gravity(photo.metadata)
    down = viewing.gravity_at(viewing.VIEW_ANGLE_DEG) if recorded is None else recorded
    tilt = viewing.angle_deg(np.cross(across, along), down)
    return CardPose(tilt_deg=round(min(tilt, 180 - tilt), 1), measured=recorded is not None)
