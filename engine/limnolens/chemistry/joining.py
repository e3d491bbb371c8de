"""Gives each photo the lab results of the water it shows."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from limnolens.chemistry.cells import Cells
from limnolens.chemistry.dates import read_stamps
from limnolens.chemistry.names import words
from limnolens.chemistry.samples import QUALITY_CONTROL, as_numbers, merge_duplicates, spread_out

#: Bottles down to this depth are all surface water; one from below `DEEPEST_M` is never used.
SURFACE_M = 1.0
DEEPEST_M = 2.0
#: Bottles of one depth filled this close in time are duplicates.
DUPLICATE_MINUTES = 15
#: A lab may date a coded bottle by its arrival or analysis, up to this long after the photo.
LAB_DELAY_DAYS = 30

_VISIT_COLUMNS = ("site", "sample", "bottle")
_MINUTES_A_DAY = 1440


@dataclass(frozen=True)
class Joined:
    #: The photo rows in order, plus a column for each parameter. A non-detect counts as half its
    #: limit, and is marked in a column `PARAMETER_qualifier`.
    frame: pd.DataFrame
    parameters: list[str]
    #: Visits that got no result: site, sample, bottle, date, photos, reason.
    unmatched_photos: pd.DataFrame
    #: Samples that gave no result: site, bottle, date, time, depth_m, results, reason.
    unmatched_results: pd.DataFrame
    #: By parameter: `sets` of duplicates, and their median and largest relative difference in %.
    precision: pd.DataFrame
    notes: list[str]


def join_lab(photos: pd.DataFrame, results: pd.DataFrame) -> Joined:
    """Matches by bottle code, and otherwise by site and date."""
    visit_of_photo, visits = _visits(photos)
    results = results.reset_index(drop=True)
    bottles = _bottles(results)
    pairs = _by_bottle(visits, bottles)
    pairs = pd.concat([pairs, _by_site(visits, bottles, pairs)], ignore_index=True)
    used = _nearest_surface(pairs)
    merged = merge_duplicates(used.join(results[["value", "qualifier"]], on="result"), ["visit"])
    values = spread_out(merged, "visit", as_numbers(merged))
    bounded = merged[merged["parameter"].isin(merged["parameter"][merged["qualifier"] != ""])]
    signs = spread_out(bounded, "visit", bounded["qualifier"]).add_suffix("_qualifier")
    frame = photos.copy()
    for name, column in (*values.items(), *signs.items()):
        new = pd.Series(column.reindex(visit_of_photo).to_numpy(), photos.index)
        frame[name] = new.fillna("") if name in signs else new
    lone_photos = _unmatched_visits(visits, bottles, used)
    lone_results = _unmatched_results(results, bottles, visits, pairs, used)
    notes = _notes(visits, lone_photos, lone_results, merged)
    if replaced := [str(name) for name in values if name in photos]:
        notes.append(f"lab results replace the table's own {', '.join(replaced)}")
    return Joined(
        frame, list(map(str, values)), lone_photos, lone_results, _precision(merged), notes
    )


def _text(frame: pd.DataFrame, name: str) -> Cells:
    if name not in frame:
        return Cells.constant("", len(frame))
    cells = frame[name].astype(object)
    return Cells.of(cells.where(cells.notna(), "").to_numpy()).map(str)


def _code(name: str) -> str:
    """Equal for S01, s1 and S-1, but not for 1-11 and 11-1."""
    runs = re.findall(r"[0-9]+|[^0-9 ]+", " ".join(words(re.sub(r"^(\d+)\.0$", r"\1", name))))
    code = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(runs))
    return re.sub(r"^(\D*)0+(?=\d)", r"\1", code)


def _minutes(text: str) -> float:
    """Of HH:MM or -HH:MM."""
    return int(text[:-3]) * 60 + int(text[:-5] + text[-2:]) if text else np.nan


def _when(frame: pd.DataFrame, dates: Cells, times: Cells) -> pd.DataFrame:
    """Codes to match by, the whole day if known, and in minutes the time and its UTC offset."""
    days = pd.to_datetime([text if len(text) == 10 else "" for text in dates.texts])

    return pd.DataFrame(
        {
            "site_code": _text(frame, "site").map(_code).array(),
            "bottle_code": _text(frame, "bottle").map(_code).array(),
            "date": dates.array(),
            "day": days.as_unit("s")[dates.codes],
            "clock": times.spread((_minutes(text[:5]) for text in times.texts), float),
            "offset": times.spread((_minutes(text[8:]) for text in times.texts), float),
        }
    )


def _visits(photos: pd.DataFrame) -> tuple["pd.Series[int]", pd.DataFrame]:
    """Which visit each photo belongs to, and one row a visit."""
    stamps = read_stamps(_text(photos, "taken_at"), None)
    rows = _when(photos, stamps.dates, stamps.times)
    for name in _VISIT_COLUMNS:
        rows[name] = _text(photos, name).array()
    # A photo that lost its time takes its sample's date, if that is certain.
    days = rows.groupby(list(_VISIT_COLUMNS))["day"]
    rows["day"] = rows["day"].fillna(days.transform("first").where(days.transform("nunique") == 1))
    groups = rows.groupby([*_VISIT_COLUMNS, "day"], dropna=False, sort=False)
    visit = groups.ngroup()
    visits = rows.groupby(visit).first().assign(photos=visit.value_counts())
    visits["date"] = visits["day"].dt.strftime("%Y-%m-%d").fillna("")
    return visit, visits.rename_axis("visit").reset_index()


def _bottles(results: pd.DataFrame) -> pd.DataFrame:
    """One row for each result that could match a photo."""
    rows = _when(results, _text(results, "date"), _text(results, "time"))
    rows["result"] = results.index
    rows["parameter"] = _text(results, "parameter").array()
    rows["depth_m"] = results["depth_m"].astype(float) if "depth_m" in results else np.nan
    return rows[~_text(results, "sample_type").test((*QUALITY_CONTROL, "rejected").__contains__)]


def _pair(visits: pd.DataFrame, bottles: pd.DataFrame, code: str) -> pd.DataFrame:
    """Candidates, with the days from photo to result and the minutes between them."""
    pairs = visits[visits[code] != ""].merge(bottles, on=code, suffixes=("", "_lab"))
    shift = (pairs["offset"] - pairs["offset_lab"]).fillna(0)
    clock = pairs["clock_lab"] + shift  # on the phone's clock
    pairs["days"] = (pairs["day_lab"] - pairs["day"]).dt.days + (clock // _MINUTES_A_DAY).fillna(0)
    pairs["minutes"] = clock % _MINUTES_A_DAY
    pairs["gap"] = (pairs["minutes"] - pairs["clock"]).abs()
    return pairs


def _is_only_choice(pairs: pd.DataFrame, code: str) -> "pd.Series[bool]":
    """Whether the code occurs on one date among the photos and on one among the results."""
    groups = pairs.groupby(code)
    return (groups["date"].transform("nunique") == 1) & (
        groups["date_lab"].transform("nunique") == 1
    )


def _is_undated(pairs: pd.DataFrame) -> "pd.Series[bool]":
    """One side has no day, and nothing that is known of the dates differs."""
    lengths = pairs["date_lab"].map(len).astype(int)
    agree = [
        a[:n] in ("", b) for a, b, n in zip(pairs["date"], pairs["date_lab"], lengths, strict=True)
    ]
    return pairs["days"].isna() & np.array(agree, bool)


def _by_bottle(visits: pd.DataFrame, bottles: pd.DataFrame) -> pd.DataFrame:
    pairs = _pair(visits, bottles, "bottle_code")
    # A code such as "1" may be used again at each site and on each day.
    groups = pairs.groupby("bottle_code")
    is_reused = (groups["site_code"].transform("nunique") > 1) | (
        groups["site_code_lab"].transform("nunique") > 1
    )
    elsewhere = pairs["site_code_lab"].isin(visits["site_code"][visits["site_code"] != ""]) & (
        pairs["site_code"] != ""
    )
    pairs = pairs[(pairs["site_code"] == pairs["site_code_lab"]) | ~(is_reused | elsewhere)]
    visited = pd.MultiIndex.from_frame(visits[["site_code", "date"]])
    is_other_visit = pd.MultiIndex.from_frame(pairs[["site_code", "date_lab"]]).isin(visited)
    is_late = pairs["days"].between(0, LAB_DELAY_DAYS) & ~is_other_visit
    pairs = pairs.assign(place=pairs["bottle_code"] + "/" + pairs["site_code"])
    is_certain = _is_only_choice(pairs, "place") & (is_late | _is_undated(pairs))
    return pairs[(pairs["days"] == 0) | is_certain]


def _by_site(visits: pd.DataFrame, bottles: pd.DataFrame, claimed: pd.DataFrame) -> pd.DataFrame:
    """Also adds, to a visit that has its bottle, what was measured on the spot."""
    pairs = _pair(visits, bottles, "site_code")
    pairs = pairs[(pairs["days"] == 0) | (_is_only_choice(pairs, "site_code") & _is_undated(pairs))]
    has_own = pd.MultiIndex.from_frame(pairs[["visit", "parameter"]]).isin(
        pd.MultiIndex.from_frame(claimed[["visit", "parameter"]])
    )
    is_taken = pairs["result"].isin(claimed["result"]) & (pairs["bottle_code"] != "")
    return pairs[~has_own & ~is_taken]


def _nearest_surface(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each visit and parameter, the surface bottle nearest in time and its duplicates."""
    pairs = pairs.assign(depth=pairs["depth_m"].fillna(0))
    pairs = pairs[pairs["depth"] <= DEEPEST_M].assign(
        layer=lambda rows: rows["depth"].clip(SURFACE_M)
    )
    ranked = pairs.sort_values(["layer", "gap", "depth", "minutes"])
    best = ranked.groupby(["visit", "parameter"])[["depth", "minutes"]].transform("first")
    is_other_time = (ranked["minutes"] - best["minutes"]).abs() > DUPLICATE_MINUTES
    return ranked[(ranked["depth"] == best["depth"]) & ~is_other_time].sort_values("result")


def _unmatched_visits(
    visits: pd.DataFrame, bottles: pd.DataFrame, used: pd.DataFrame
) -> pd.DataFrame:
    lone = visits[~visits["visit"].isin(used["visit"])]
    is_known = _is_in(lone, bottles, "site_code") | _is_in(lone, bottles, "bottle_code")
    reason = np.where(
        is_known,
        "the lab has this site or bottle, but no surface sample that is certainly of this visit",
        "the lab has neither this site nor this bottle",
    )
    return lone[[*_VISIT_COLUMNS, "date", "photos"]].assign(reason=reason).reset_index(drop=True)


def _is_in(rows: pd.DataFrame, others: pd.DataFrame, code: str) -> "pd.Series[bool]":
    return rows[code].isin(others[code]) & (rows[code] != "")


def _unmatched_results(
    results: pd.DataFrame,
    bottles: pd.DataFrame,
    visits: pd.DataFrame,
    pairs: pd.DataFrame,
    used: pd.DataFrame,
) -> pd.DataFrame:
    is_known = _is_in(bottles, visits, "site_code") | _is_in(bottles, visits, "bottle_code")
    reasons = {
        "a blank or other quality-control sample": ~results.index.isin(bottles["result"]),
        "too deep, or another bottle is nearer the surface or the photo's time": results.index.isin(
            pairs["result"]
        ),
        "no photo of this site or bottle is certainly of this sample": results.index.isin(
            bottles["result"][is_known]
        ),
    }
    reason = np.select(list(reasons.values()), list(reasons), "no photo has this site or bottle")
    keys = [name for name in ("site", "bottle", "date", "time", "depth_m") if name in results]
    lone = results[keys].assign(reason=reason)[~results.index.isin(used["result"])]
    counts = lone.groupby([*keys, "reason"], observed=True, dropna=False, sort=False).size()
    return counts.reset_index(name="results")[[*keys, "results", "reason"]]


def _precision(merged: pd.DataFrame) -> pd.DataFrame:
    """Relative percent difference: the range of a set of duplicates over its mean."""
    sets = merged[(merged["count"] > 1) & merged["spread"].notna()]
    difference = (100 * sets["spread"] / sets["value"].abs()).fillna(0)
    by_parameter = difference.groupby(sets["parameter"])
    return by_parameter.agg(
        sets="size", median_difference_pct="median", largest_difference_pct="max"
    ).reset_index()


def _notes(
    visits: pd.DataFrame,
    lone_photos: pd.DataFrame,
    lone_results: pd.DataFrame,
    merged: pd.DataFrame,
) -> list[str]:
    notes = [f"{len(visits) - len(lone_photos)} of {len(visits)} photo samples have lab results"]
    for side, rows in (
        ("photo samples without results", lone_photos),
        ("lab samples not used", lone_results),
    ):
        for reason, group in rows.groupby("reason", sort=False):
            shown = (
                group.head(8).reindex(columns=["site", "bottle", "date"]).astype(object).fillna("")
            )
            names = [
                " ".join(dict.fromkeys(filter(None, map(str, row)))) for row in shown.to_numpy()
            ]
            notes.append(
                f"{len(group)} {side} ({', '.join(names)}{', ...' * (len(group) > 8)}): {reason}"
            )
    if count := int((merged["qualifier"] == "<").sum()):
        notes.append(f"{count} non-detects count as half their limit, or as empty if none is given")
    return notes + [
        f"{row.parameter}: {row.sets} sets of duplicates were averaged; "
        f"they differ by {row.median_difference_pct:.1f} % (median)"
        for row in _precision(merged).itertuples()
    ]
