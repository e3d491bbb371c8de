"""Doubts about a sample's record. None refuses an upload: they are for whoever reviews it."""

from datetime import timedelta

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from limnolens.sample_advice import POOR_ACCURACY_M
from limnolens_api.services.bottles import is_mistyped, is_our_code
from limnolens_api.services.geodesy import distance_m, point
from limnolens_api.services.notes import Notes
from limnolens_api.store.tables import Photo, Sample

STALE_FIX_S = 120
FAR_FROM_SITE_RADII = 4

FLAGS = {
    "no-position": "There is no position and no site. Choose a site.",
    "poor-fix": f"The position may be more than {POOR_ACCURACY_M} m out.",
    "stale-fix": f"The position was more than {STALE_FIX_S} s old.",
    "repeated-fix": "This collector sent the very same position with another sample that day.",
    "far-from-site": "The position is far from the sample's site.",
    "no-time": "Neither the collector nor the photos gave a time; this is when it arrived.",
    "future-time": "The time lies in the future. The phone's clock may be wrong.",
    "repeated-photo": "A water photo of this sample is also in another.",
    "mistyped-bottle": "The bottle code fails its check. Read it from the bottle again.",
    "repeated-bottle": "Another sample has the same bottle.",
}


def find_flags(session: Session, sample: Sample, notes: Notes, site_radius_m: float) -> list[str]:
    here = point(sample.latitude, sample.longitude)
    site = sample.site and point(sample.site.latitude, sample.site.longitude)
    found = {
        "no-position": here is None and sample.site is None,
        "poor-fix": (sample.accuracy_m or 0) > POOR_ACCURACY_M,
        "stale-fix": (notes.fix_age_s or 0) > STALE_FIX_S,
        "repeated-fix": sample.position_source in ("gnss", "exif") and _same_fix(session, sample),
        "far-from-site": here
        and site
        and distance_m(here, site) > FAR_FROM_SITE_RADII * site_radius_m,
        "no-time": sample.time_source == "received",
        "future-time": sample.taken_at > sample.created_at + timedelta(days=1),
        "repeated-photo": _same_photo(session, sample),
        "mistyped-bottle": sample.bottle and is_mistyped(sample.bottle),
        "repeated-bottle": _same_bottle(session, sample),
    }
    return [code for code, raised in found.items() if raised]


def _same_fix(session: Session, sample: Sample) -> bool:
    same_place = Sample.latitude == sample.latitude, Sample.longitude == sample.longitude
    same_outing = Sample.member_id == sample.member_id, Sample.day == sample.day
    return _another(session, sample, *same_place, *same_outing, _near_in_time(sample))


def _same_photo(session: Session, sample: Sample) -> bool:
    hashes = [photo.sha256 for photo in sample.photos if photo.role == "water"]
    holders = select(Sample.project_id).join(Photo).where(Photo.sha256.in_(hashes))
    return sample.project_id in session.scalars(holders.where(Sample.id != sample.id)).all()


def _same_bottle(session: Session, sample: Sample) -> bool:
    if sample.bottle is None:
        return False
    # Labs number their bottles afresh on each survey; our codes never repeat.
    when = () if is_our_code(sample.bottle) else (Sample.day == sample.day, _near_in_time(sample))
    return _another(session, sample, Sample.bottle_key == sample.bottle_key, *when)


def _near_in_time(sample: Sample) -> ColumnElement[bool]:
    """Implied by an equal day, but this is what the indexes can use."""
    slack = timedelta(days=2)
    return Sample.taken_at.between(sample.taken_at - slack, sample.taken_at + slack)


def _another(session: Session, sample: Sample, *alike: ColumnElement[bool]) -> bool:
    others = Sample.project_id == sample.project_id, Sample.id != sample.id
    return bool(session.scalar(select(exists().where(*others, *alike))))
