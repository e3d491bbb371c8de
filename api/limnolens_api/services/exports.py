"""Samples as CSV, XLSX and GeoJSON, a batch at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, Literal

from limnolens.chemistry.writing import as_text
from limnolens_api.services.caller import Caller
from limnolens_api.services.listing import SampleFilter, each_sample, matching
from limnolens_api.services.sample_views import best_values, local_time, values_of
from limnolens_api.services.workbook import workbook
from limnolens_api.store.tables import Json, Sample

Format = Literal["csv", "xlsx", "geojson"]

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
}

_OF_SAMPLE = (
    *("sample", "site", "bottle", "date", "taken_at", "latitude", "longitude", "accuracy_m"),
    *("position_source", "device", "collector", "status", "review", "review_reason", "calibration"),
    *("hue_angle", "forel_ule", "observations", "flags", "notes"),
)
_OF_VALUE = (
    *("parameter", "source", "qualifier", "value", "low", "high", "unit", "label", "decision"),
    "model",
)


def export_samples(caller: Caller, wanted: SampleFilter, format: Format) -> Iterator[bytes]:
    samples = each_sample(caller, matching(caller, wanted))
    if format == "xlsx":
        return workbook([*_OF_SAMPLE, *_OF_VALUE], _rows(samples))
    return _chunks(_csv(_rows(samples)) if format == "csv" else _geojson(samples))


def _describe(sample: Sample) -> Json:
    colour = sample.summary["colour"]
    derived = {
        "sample": sample.uuid,
        "site": sample.site and sample.site.name,
        "date": sample.day.isoformat(),
        "taken_at": local_time(sample).isoformat(timespec="seconds"),
        "collector": sample.member.name,
        "calibration": sample.summary["calibration"],
        "hue_angle": colour["hue_angle"],
        "forel_ule": colour["forel_ule"],
        "observations": ";".join(sample.submitted.get("observations", ())),
        "flags": ";".join(sample.flags),
        "notes": sample.submitted.get("notes"),
    }
    return {
        name: derived[name] if name in derived else getattr(sample, name) for name in _OF_SAMPLE
    }


def _rows(samples: Iterable[Sample]) -> Iterator[list[Any]]:
    """A row for each value, so that measured and estimated ones never share a cell."""
    for sample in samples:
        about = list(_describe(sample).values())
        for value in values_of(sample) or [{}]:
            yield about + [value.get(name) for name in _OF_VALUE]


def _csv(rows: Iterable[list[Any]]) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([[*_OF_SAMPLE, *_OF_VALUE]], rows):
        writer.writerow(map(as_text, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _geojson(samples: Iterable[Sample]) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for number, sample in enumerate(samples):
        properties = _describe(sample)
        for value in best_values(values_of(sample)):
            id = value["parameter"]
            properties[id] = value["value"]
            properties |= {
                f"{id}_{n}": value[n] for n in _OF_VALUE if n not in ("parameter", "value")
            }
        at = {"type": "Point", "coordinates": [sample.longitude, sample.latitude]}
        geometry = None if sample.latitude is None else at
        feature = {"type": "Feature", "id": sample.uuid, "geometry": geometry}
        yield (",\n" if number else "\n") + json.dumps(feature | {"properties": properties})
    yield "\n]}\n"


def _chunks(pieces: Iterator[str]) -> Iterator[bytes]:
    while chunk := "".join(islice(pieces, 500)):
        yield chunk.encode()
