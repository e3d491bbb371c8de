"""The demo: a rendered lake, put in through the same services as a real one."""

import io
import json
import tempfile
from pathlib import Path

from sqlalchemy import select

from limnolens.errors import InputError
from limnolens.progress import Progress
from limnolens_api.errors import ConflictError
from limnolens_api.runtime import Runtime
from limnolens_api.services import access, jobs, lab, members, outlines, projects, samples, uploads
from limnolens_api.services.caller import Caller
from limnolens_api.services.notes import BasicNotes
from limnolens_api.services.requests import MapRequest, ReprocessRequest, TrainRequest
from limnolens_api.store.tables import Job

DEMO = projects.NewProject(
    slug="demo",
    name="Demo lake (rendered)",
    description="An invented lake. Its photos are rendered and its lab values are simulated.",
    time_zone="Asia/Colombo",
    standard="beira-lake",
    published=True,
)


def seed_demo(runtime: Runtime, new_admin_token: str | None, progress: Progress) -> str:
    """Returns a token for the demo. Seeding that was cut short is taken up again."""
    with runtime.database.reading() as session:
        admin = access.server_admin(session)
    assert admin is not None
    if access.project_named(runtime, DEMO.slug) is None:
        projects.create_project(runtime, admin, DEMO)
    project = access.project_named(runtime, DEMO.slug)
    assert project is not None
    caller = Caller(runtime, project, admin)
    with caller.reading() as session:
        mapped = select(Job.id).where(Job.project_id == caller.project.id, Job.kind == "map")
        is_seeded = session.scalar(mapped.limit(1)) is not None
    if caller.settings.description != DEMO.description and not is_seeded:
        raise ConflictError("this server has a real project named demo; choose another --data")
    token = _token(caller, new_admin_token)
    if not is_seeded:
        with tempfile.TemporaryDirectory() as scratch:
            _seed(caller, Path(scratch), progress)
    return token


def _token(caller: Caller, new_admin_token: str | None) -> str:
    """An admin token that was chosen, or made at an earlier start, is never written down."""
    path = caller.runtime.settings.data_dir / "token"
    try:
        token = path.read_text("utf-8").strip()
        access.identify(caller.runtime, token)
    except (FileNotFoundError, InputError):
        new = members.NewMember(name="Demo admin", role="admin")
        token = new_admin_token or members.add_member(caller, new, "").token
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)
        path.write_text(token, "utf-8")
    return token


def _seed(caller: Caller, lake: Path, progress: Progress) -> None:
    progress(0, "Rendering the demo lake")
    from limnolens.simulation.lake import write_demo_lake

    write_demo_lake(lake)
    for which in ("shoreline", "inlets"):
        outlines.set_outline(caller, which, json.loads((lake / f"{which}.geojson").read_bytes()))
    sites = sorted((lake / "photos").iterdir())
    for done, site in enumerate(sites):
        progress(0.5 + done / len(sites) / 2, "Analysing its photos")
        paths = sorted(site.iterdir())
        photos = [
            uploads.Upload(path.name, "water", io.BytesIO(path.read_bytes())) for path in paths
        ]
        notes = BasicNotes(site=site.name, notes="Rendered, not real water.")
        sample, _ = uploads.submit_sample(caller, photos, notes)
        samples.review_sample(caller, sample.id, samples.Verdict(review="approved"))
    with (lake / "lab.csv").open("rb") as file:
        lab.start_import(caller, "lab.csv", file, None, None)
    with caller.writing() as session:
        for kind, request in _JOBS.items():
            jobs.add_job(session, caller, kind, request.model_dump(mode="json"))


_JOBS: dict[jobs.Kind, TrainRequest | ReprocessRequest | MapRequest] = {
    "train": TrainRequest(promote=True),
    "reprocess": ReprocessRequest(),
    "map": MapRequest(parameter="turbidity", public=True),
}
