"""The report's tables: values, exceedances, and change from last season."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from limnolens.inference.decisions import Decision
from limnolens.inference.estimates import Estimate
from limnolens.reports.builder import Report, show
from limnolens_api.jobs.season.change import FEWEST_SITES, Change, Reading, season_change
from limnolens_api.jobs.season.values import Season, Value, Values, beyond, name_of

_MOST_ROWS = 100
_DECISIONS: dict[Decision, str] = {
    "complies": "Within",
    "uncertain": "Unclear",
    "exceeds": "Beyond",
}


def add_values(report: Report, title: str, values: Values, about: str) -> None:
    report.section(title).text(about if values else "There were none.")
    if values:
        report.table(
            ("Parameter", "From", "Values", "Sites", "Median", "Limit", *_DECISIONS.values()),
            [_summary(values[id]) for id in sorted(values)],
            "No median is given where it depends on values that are only a bound.",
        )


def _summary(values: list[Value]) -> list[object]:
    found = [one.found for one in values]
    limit, decisions = found[0].limit, Counter(one.decision for one in found)
    return [
        name_of(found[0], with_unit=True),
        ", ".join(sorted({one.model or one.source for one in found})),
        len(values),
        len({one.site for one in values if one.site}),
        _commonest_class(found) if all(one.label for one in found) else _median(found),
        limit and limit.wording,
        *(decisions[word] if limit else None for word in _DECISIONS),
    ]


def _commonest_class(values: list[Estimate]) -> str:
    ((label, count),) = Counter(one.label for one in values).most_common(1)
    return f"{label} in {count} of {len(values)}"


def _median(values: list[Estimate]) -> float | None:
    def span(one: Estimate) -> tuple[float, float]:
        if one.value is not None and not one.qualifier:
            return one.value, one.value
        return -np.inf if one.low is None else one.low, np.inf if one.high is None else one.high

    least, most = np.median([span(one) for one in values], axis=0)
    return float(least) if least == most else None


def add_exceedances(report: Report, title: str, values: Values) -> None:
    groups = defaultdict(list)
    for one in beyond(values):
        groups[one.found.parameter, one.site].append(one)
    rows = [_exceedance(groups[key]) for key in sorted(groups, key=lambda k: (-len(groups[k]), k))]
    report.heading(title)
    if not rows:
        report.text("There were none.")
        return
    cut = f"The {_MOST_ROWS} most frequent of {len(rows)}." if len(rows) > _MOST_ROWS else ""
    report.table(("Parameter", "Site", "Times", "Latest", "Value then"), rows[:_MOST_ROWS], cut)


def _exceedance(times: list[Value]) -> list[object]:
    site, day, found, _ = max(times, key=lambda one: one.day)
    return [name_of(found, with_unit=True), site or "No site", len(times), day, _worded(found)]


def _worded(found: Estimate) -> str:
    if found.label:
        return found.label
    if found.source != "estimate":
        return f"{found.qualifier}{show(found.value)}"
    if found.value is None:
        return f"over {show(found.low)}" if found.high is None else f"under {show(found.high)}"
    return f"{show(found.low)} to {show(found.high)}"


def add_changes(report: Report, season: Season, before: Season) -> None:
    report.section("Change from last season")
    rows = [
        *_changes(season.measured, before.measured),
        *_changes(season.estimated, before.estimated),
    ]
    if not rows:
        report.text(
            f"Fewer than {FEWEST_SITES} sites have a value in the same month of both years."
        )
        return
    report.text(
        "Each site is compared with itself in the same month a year before. Photos of both years "
        "were scored by the same model version. Values that are only a bound or a class are left "
        "out. A change seen in one month only may be that month's weather."
    )
    headers = "Parameter", "From", "Sites", "Months", "Change", "90 % interval", "Finding"
    report.table(headers, rows)


def _changes(now: Values, before: Values) -> Iterator[list[object]]:
    for id, values in sorted(now.items()):
        found = values[0].found
        for model in sorted({one.found.model or "" for one in values}):
            both = _readings(values, model), _readings(before.get(id, []), model)
            if change := season_change(id, *both):
                yield [name_of(found), model or "measured", *_change_cells(change, found.unit)]


def _readings(values: list[Value], model: str) -> list[Reading]:
    return [
        Reading(site, day.month, found.value)
        for site, day, found, _ in values
        if site and (found.model or "") == model and found.value is not None and not found.qualifier
    ]


def _change_cells(change: Change, unit: str) -> list[object]:
    size, low, high = (
        f"{each:+.0f} %" if change.relative else f"{each:+.2g} {unit}"
        for each in (change.change, change.low, change.high)
    )
    return [change.sites, change.months, size, f"{low} to {high}", change.finding]
