"""Taking photos in. Examine, sync the file, commit the row, and only then answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO, TypeVar
from uuid import UUID, uuid5

from sqlalchemy.orm import Session

from limnolens import limits
from limnolens.analysis import check_photo_count
from limnolens.errors import InputError
from limnolens.examination import Examination, examine
from limnolens.photos.reading import photo_size
from limnolens.protocol import Role
from limnolens_api.errors import ConflictError, MissingError
from limnolens_api.runtime import Runtime
from limnolens_api.services.caller import Caller
from limnolens_api.services.loaded_models import live_models
from limnolens_api.services.notes import BasicNotes
from limnolens_api.services.sample_views import PhotoAnswer, SampleView, sample_view
from limnolens_api.services.samples import (
    find_or_start,
    find_sample,
    no_such_sample,
    photos_held,
    reopen,
)
from limnolens_api.services.schema import sha256_of
from limnolens_api.services.scoring import refresh
from limnolens_api.store.files import ORIGINAL
from limnolens_api.store.folders import release
from limnolens_api.store.tables import Photo, Sample

Result = TypeVar("Result")

_SAMPLES_BY_CONTENT = UUID("6f0d6d0e-5c0b-4c53-9d0a-7b1f1c2a9e41")
# Peak memory of decoding, as measured. The first is a progressive JPEG's; HEIC and PNG take less.
_BYTES_PER_PIXEL, _BYTES_PER_WEBP_PIXEL = 6, 16


@dataclass(frozen=True)
class Upload:
    name: str
    role: Role
    file: BinaryIO

    @cached_property
    def key(self) -> tuple[Role, str]:
        return self.role, sha256_of(self.file)

    def read(self) -> bytes:
        """At most one byte past the limit, which is enough to be refused."""
        self.file.seek(0)
        return self.file.read(limits.PHOTO_BYTES + 1)


def submit_sample(
    caller: Caller, uploads: Sequence[Upload], notes: BasicNotes
) -> tuple[SampleView, bool]:
    """A whole sample, stored entirely or not at all. Its id comes from its photos."""
    if not any(upload.role == "water" for upload in uploads):
        raise InputError("water: send at least one photo of the water")
    uuid = uuid5(_SAMPLES_BY_CONTENT, repr(sorted({upload.key for upload in uploads})))
    given = notes.model_dump(mode="json", exclude_defaults=True)
    fresh = _absent(photos_held(caller, uuid) or set(), uploads)
    return _take_in(caller, fresh, lambda session: find_or_start(session, caller, uuid), given)


def add_photo(caller: Caller, uuid: UUID, upload: Upload) -> tuple[PhotoAnswer, bool]:
    """Safe to repeat. Returns the verdict, and whether the photo is new."""
    if (held := photos_held(caller, uuid)) is None:
        raise no_such_sample(uuid)
    view, is_new = _take_in(
        caller,
        _absent(held, [upload]),
        lambda session: (find_sample(session, caller, uuid), False),
        {},
    )
    for verdict in (*view.photos, *view.references):
        if (verdict.role, verdict.sha256) == upload.key:
            return PhotoAnswer(**dict(verdict), sample=view), is_new
    raise ConflictError("this photo was removed from the sample just now")


def remove_photo(caller: Caller, uuid: UUID, sha256: str) -> SampleView:
    with caller.writing() as session:
        sample = find_sample(session, caller, uuid)
        unwanted = [photo for photo in sample.photos if photo.sha256 == sha256]
        if not unwanted:
            raise MissingError("this sample has no such photo")
        release(session, [photo.folder for photo in unwanted])
        sample.photos = [photo for photo in sample.photos if photo not in unwanted]
        reopen(session, sample)
        refresh(session, caller, sample)
        caller.record(session, "sample.remove_photo", uuid)
        view = sample_view(sample)
    caller.sweep()
    return view


def on_pixels(
    runtime: Runtime, work: Callable[..., Result], data: bytes, name: str, *more: Any
) -> Result:
    """Runs `work(data, name, *more)` in the pool. A photo past the limits is never decoded."""
    width, height = photo_size(data, name)
    per_pixel = _BYTES_PER_WEBP_PIXEL if data[8:12] == b"WEBP" else _BYTES_PER_PIXEL
    needed = width * height * per_pixel + 2 * len(data)
    return runtime.pool.run(needed, work, data, name, *more)


def _take_in(
    caller: Caller,
    fresh: Sequence[Upload],
    find: Callable[[Session], tuple[Sample, bool]],
    given: dict[str, Any],
) -> tuple[SampleView, bool]:
    examinations, models = _examine(caller, fresh), live_models(caller)
    with caller.staged(len(fresh)) as stage:
        for upload, folder in zip(fresh, stage.folders, strict=True):
            upload.file.seek(0)
            caller.runtime.files.put(f"{folder}/{ORIGINAL}", upload.file)
        with caller.writing() as session:
            sample, is_new = find(session)
            # A twin of this request may have come first.
            wanted = _absent({(photo.role, photo.sha256) for photo in sample.photos}, fresh)
            for upload, folder, examination in zip(fresh, stage.folders, examinations, strict=True):
                if upload in wanted:
                    sample.photos.append(_photo(examination, stage.keep(session, folder)))
            if wanted or sample.submitted != sample.submitted | given:
                sample.submitted = sample.submitted | given
                reopen(session, sample)
                refresh(session, caller, sample, models)
                action = "open" if is_new else "add_photo" if wanted else "change"
                caller.record(session, f"sample.{action}", sample.uuid)
            return sample_view(sample), bool(wanted)


def _absent(held: set[tuple[str, str]], uploads: Sequence[Upload]) -> list[Upload]:
    absent = {upload.key: upload for upload in uploads if upload.key not in held}
    roles = [role for role, _ in (*held, *absent)]
    check_photo_count(max(map(roles.count, set(roles)), default=0))
    return list(absent.values())


def _examine(caller: Caller, uploads: Sequence[Upload]) -> list[Examination]:
    def feed(upload: Upload) -> Examination:
        more = upload.role, caller.settings.protocol
        return on_pixels(caller.runtime, examine, upload.read(), upload.name, *more)

    return caller.runtime.pool.each(feed, uploads)


def _photo(examination: Examination, folder: str) -> Photo:
    return Photo(
        role=examination.role,
        sha256=examination.sha256,
        file=examination.file,
        folder=folder,
        examination=examination.model_dump(mode="json"),
    )
