"""What was found on each visit: the one source for training, maps and reports.

Rejected samples are left out here, and so out of all three.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm.interfaces import ORMOption

from limnolens_api.services.caller import InProject
from limnolens_api.services.listing import Period, each_sample, within
from limnolens_api.services.sample_views import best_values, values_of
from limnolens_api.services.scoring import lab_estimate
from limnolens_api.store.tables import Json, LabValue, Sample, Site


@dataclass(frozen=True)
class Finding:
    site: Site
    day: date
    #: Each is an `Estimate` as JSON.
    values: list[Json]
    #: None where the lab came and no sample was sent.
    sample: Sample | None = None

    @property
    def measured(self) -> list[Json]:
        return best_values(value for value in self.values if value["source"] != "estimate")

    @property
    def estimated(self) -> list[Json]:
        return [value for value in self.values if value["source"] == "estimate"]


def findings(
    place: InProject, period: Period, *, approved_only: bool = False, load: ORMOption | None = None
) -> Iterator[Finding]:
    yield from sampled(place, period, *[Sample.review == "approved"] * approved_only, load=load)
    if not approved_only:
        yield from _lab_only(place, period)


def sampled(
    place: InProject,
    period: Period,
    *conditions: ColumnElement[bool],
    load: ORMOption | None = None,
) -> Iterator[Finding]:
    wanted = [Sample.review != "rejected", *within(period), *conditions]
    for sample in each_sample(place, wanted, *filter(None, [load])):
        if sample.site:
            yield Finding(sample.site, sample.day, values_of(sample), sample)


def without_site(place: InProject, period: Period, load: ORMOption) -> Iterator[Finding]:
    """No use to training or maps, but a breach is a breach. Their site's name is empty."""
    wanted = [Sample.review != "rejected", Sample.site_id.is_(None), *within(period)]
    for sample in each_sample(place, wanted, load):
        yield Finding(Site(name=""), sample.day, values_of(sample), sample)


def as_cell(value: Json) -> str:
    """A measured value as a lab would write it."""
    return "ND" if value["value"] is None else f"{value['qualifier']}{value['value']!r}"


def _lab_only(place: InProject, period: Period) -> Iterator[Finding]:
    days = LabValue.day.between(period.date_from or date.min, period.date_to or date.max)
    query = select(LabValue, Site).join(Site).where(LabValue.project_id == place.project.id, days)
    visits, standard = defaultdict(list), place.settings.standard_in_force
    with place.reading() as session:
        for value, site in session.execute(query.order_by(LabValue.day.desc(), Site.id)):
            visits[site, value.day].append(lab_estimate(value, standard).model_dump(mode="json"))
    return (Finding(site, day, values) for (site, day), values in visits.items())
