"""A printable season report, in which measured and estimated values never mix."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from matplotlib.image import imread

from limnolens.chemistry.parameters import MICROBES_AND_TOXINS, PARAMETERS
from limnolens.errors import InputError
from limnolens.inference.estimates import Estimate
from limnolens.progress import silent
from limnolens.reports.builder import Report, Tone, show
from limnolens.reports.figures import new_figure
from limnolens.results import NOTICE
from limnolens_api.jobs.mapping import choose_survey, map_survey
from limnolens_api.jobs.runner import Run
from limnolens_api.services.findings import findings
from limnolens_api.services.listing import Period
from limnolens_api.services.loaded_models import live_models
from limnolens_api.services.requests import MapRequest, ReportRequest
from limnolens_api.services.samples import WITH_EXAMINATIONS
from limnolens_api.services.scoring import analyse_sample
from limnolens_api.services.seasons import FEWEST_SITES, Reading, season_change

_MOST_MAPS, _MOST_ROWS = 3, 100


class Value(NamedTuple):
    site: str
    day: date
    found: Estimate
    #: An estimate of something that was also measured on that visit.
    outranked: bool = False


#: By parameter.
Values = dict[str, list[Value]]


class Season(NamedTuple):
    measured: Values
    estimated: Values
    visits: Counter[str]


def write_season_report(run: Run) -> None:
    request, settings = ReportRequest.model_validate(run.job.options), run.caller.settings
    period = Period(date_from=request.date_from, date_to=request.date_to)
    run.progress(0.05, "Gathering the season")
    season = _gather(run, period)
    if not season.visits:
        raise InputError("there is no sample or lab result in these dates")
    run.progress(0.3, "Gathering the season before")
    before = _gather(
        run,
        Period(date_from=_year_before(request.date_from), date_to=_year_before(request.date_to)),
    )
    verdict, tone = _verdict(season, has_limits=settings.standard_in_force is not None)
    dates = f"{request.date_from} to {request.date_to}"
    report = Report(request.title or f"{settings.name}: season report", verdict, tone, dates)
    _add_basis(report, run, season)
    _add_values(report, "Measured values", season.measured, "From lab bottles and field meters.")
    about = "From the colour of photos. These are not measurements: each has a 90 % interval."
    _add_values(report, "Estimated values", season.estimated, about)
    _add_exceedances(report, season)
    _add_changes(report, season, before)
    _add_maps(report, run, period, season)
    report.write(run.scratch / "out" / "report.html")
    with run.finishing_with(run.scratch / "out") as (_, job):
        job.result = {"verdict": verdict}


def _year_before(day: date) -> date:
    return date(day.year - 1, day.month, 1) + timedelta(
        day.day - 1 - ((day.month, day.day) == (2, 29))
    )


def _gather(run: Run, period: Period) -> Season:
    """Every photo is scored afresh by the live models, whichever scored it when it came."""
    season = Season(defaultdict(list), defaultdict(list), Counter())
    models = list(live_models(run.caller).values())
    for visit in findings(run.caller, period, load=WITH_EXAMINATIONS):
        season.visits[visit.sample.review if visit.sample else "lab only"] += 1
        season.visits["flagged"] += bool(visit.sample and visit.sample.flagged)
        for found in map(Estimate.model_validate, visit.measured):
            season.measured[found.parameter].append(Value(visit.site.name, visit.day, found))
        for found in (
            analyse_sample(run.caller, visit.sample, models).estimates if visit.sample else ()
        ):
            if found.decision != "unreliable":
                outranked = any(one["parameter"] == found.parameter for one in visit.measured)
                value = Value(visit.site.name, visit.day, found, outranked)
                season.estimated[found.parameter].append(value)
    return season


def _verdict(season: Season, *, has_limits: bool) -> tuple[str, Tone]:
    if not has_limits:
        return "The project has no standard, so no value was judged against a limit.", "neutral"
    judged = [one for one in _all(season.measured) if one.found.limit]
    beyond, suspected = _beyond(season.measured), _beyond(season.estimated)
    names = ", ".join(dict.fromkeys(_name(one.found.parameter) for one in beyond))
    measured = (
        f"{len(beyond)} of {len(judged)} measured values were beyond their limit ({names})."
        if beyond
        else f"None of {len(judged)} measured values was shown to be beyond its limit."
        if judged
        else "Nothing that has a limit was measured."
    )
    estimated = (
        f" Estimates beyond a limit, and not measured: {len(suspected)}." if suspected else ""
    )
    is_clear = judged and not suspected and all(one.found.decision == "complies" for one in judged)
    return measured + estimated, "bad" if beyond else "good" if is_clear else "caution"


def _add_basis(report: Report, run: Run, season: Season) -> None:
    settings, visits = run.caller.settings, season.visits
    standard = settings.standard_in_force
    if settings.description:
        report.text(settings.description)
    report.facts(
        {
            "Standard": standard and (standard.title or standard.name),
            "Approved samples": visits["approved"],
            "Samples awaiting review (included)": visits["pending"],
            "Lab visits without a sample": visits["lab only"],
            "Reports of scum, foam, smell or dead fish": visits["flagged"],
        }
    )
    if not season.measured.keys() & set(MICROBES_AND_TOXINS):
        report.callout(NOTICE, "caution")


def _add_values(report: Report, title: str, values: Values, about: str) -> None:
    report.section(title).text(about if values else "There were none.")
    if values:
        headers = (
            "Parameter",
            "From",
            "Values",
            "Sites",
            "Median",
            "Limit",
            "Within",
            "Unclear",
            "Beyond",
        )
        rows = [_summary(id, values[id]) for id in sorted(values)]
        report.table(
            headers, rows, "No median is given where it depends on values that are only a bound."
        )


def _summary(parameter: str, values: list[Value]) -> list[object]:
    limit = values[0].found.limit
    decisions = Counter(one.found.decision for one in values)
    return [
        _name(parameter, with_unit=True),
        ", ".join(sorted({one.found.model or one.found.source for one in values})),
        len(values),
        len({one.site for one in values}),
        _median([one.found for one in values]),
        limit and limit.wording,
        *(decisions[word] if limit else None for word in ("complies", "uncertain", "exceeds")),
    ]


def _median(values: list[Estimate]) -> float | None:
    def span(one: Estimate) -> tuple[float, float]:
        if one.value is not None and not one.qualifier:
            return one.value, one.value
        return -np.inf if one.low is None else one.low, np.inf if one.high is None else one.high

    least, most = np.median([span(one) for one in values], axis=0)
    return float(least) if least == most else None


def _add_exceedances(report: Report, season: Season) -> None:
    report.section("Exceedances")
    for title, values in (
        ("Measured", season.measured),
        ("Estimated, where nothing was measured", season.estimated),
    ):
        report.heading(title)
        groups = defaultdict(list)
        for one in _beyond(values):
            groups[one.found.parameter, one.site].append(one)
        if not groups:
            report.text("There were none.")
            continue
        ordered = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
        rows = [_exceedance(max(ones, key=lambda one: one.day), len(ones)) for _, ones in ordered]
        cut = f"The {_MOST_ROWS} most frequent of {len(rows)}; the export has all." * (
            len(rows) > _MOST_ROWS
        )
        report.table(("Parameter", "Site", "Times", "Latest", "Value then"), rows[:_MOST_ROWS], cut)


def _exceedance(latest: Value, times: int) -> list[object]:
    found = latest.found
    if found.source != "estimate":
        value = f"{found.qualifier}{show(found.value)}"
    elif found.value is None:
        value = f"over {show(found.low)}" if found.high is None else f"under {show(found.high)}"
    else:
        value = f"{show(found.low)} to {show(found.high)}"
    return [_name(found.parameter, with_unit=True), latest.site, times, latest.day, value]


def _add_changes(report: Report, season: Season, before: Season) -> None:
    report.section("Change from last season")
    rows = [
        *_changes("measured", season.measured, before.measured),
        *_changes("estimated", season.estimated, before.estimated),
    ]
    if not rows:
        report.text(
            f"Fewer than {FEWEST_SITES} sites have a value in the same month of both years."
        )
        return
    report.text(
        "Each site is compared with itself in the same month a year before. Photos of both years "
        "were scored by the same model version. Values that are only a bound are left out. A "
        "change seen in one month only may be that month's weather."
    )
    headers = "Parameter", "From", "Sites", "Months", "Change", "90 % interval", "Finding"
    report.table(headers, rows)


def _changes(kind: str, now: Values, before: Values) -> Iterator[list[object]]:
    for id, model in sorted({(one.found.parameter, one.found.model or kind) for one in _all(now)}):
        both = (
            [one for one in side[id] if (one.found.model or kind) == model]
            for side in (now, defaultdict(list, before))
        )
        if found := season_change(id, *map(_exact, both)):
            form = "{:+.0f} %" if found.relative else "{:+.2g} " + PARAMETERS[id].unit
            interval = f"{form.format(found.low)} to {form.format(found.high)}"
            yield [
                _name(id),
                model,
                found.sites,
                found.months,
                form.format(found.change),
                interval,
                found.finding,
            ]


def _add_maps(report: Report, run: Run, period: Period, season: Season) -> None:
    """The last survey of the season, for the parameters most often beyond their limit."""
    breaches = Counter(
        one.found.parameter for one in _beyond(season.measured) + _beyond(season.estimated)
    )
    ids = [id for id, _ in breaches.most_common(_MOST_MAPS)] or [
        *season.measured,
        *season.estimated,
    ][:1]
    report.section("Maps")
    for id in ids:
        run.progress(0.6, f"Mapping {_name(id)}")
        request = MapRequest(
            parameter=id, date_to=period.date_to, estimates=id not in season.measured
        )
        report.heading(f"{_name(id)}, {'estimated' if request.estimates else 'measured'}")
        try:
            survey = [
                one
                for one in choose_survey(run, request)
                if one.day >= (period.date_from or date.min)
            ]
            summary = map_survey(run, request, survey, run.scratch / id, silent)
        except InputError as error:
            report.text(f"There is no map: {error}")
            continue
        picture = imread(run.scratch / id / "map.png")
        figure, (axes,) = new_figure(height_in=8.6 * picture.shape[0] / picture.shape[1])
        axes.imshow(picture)
        axes.set_axis_off()
        report.figure(figure, f"The season's last survey. {summary.verdict}")


def _all(values: Values) -> list[Value]:
    return [one for group in values.values() for one in group]


def _beyond(values: Values) -> list[Value]:
    return [one for one in _all(values) if one.found.decision == "exceeds" and not one.outranked]


def _exact(values: list[Value]) -> list[Reading]:
    return [
        Reading(one.site, one.day.month, one.found.value)
        for one in values
        if one.found.value is not None and not one.found.qualifier
    ]


def _name(id: str, *, with_unit: bool = False) -> str:
    parameter = PARAMETERS[id]
    return f"{parameter.name} ({parameter.unit})" if with_unit and id != "ph" else parameter.name
