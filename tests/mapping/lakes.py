"""Small lakes with a known truth, written as a user's files."""

import json

import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from limnolens.chemistry.tables import read_table
from limnolens.mapping.mapper import Mapper
from limnolens.mapping.options import MapOptions

# Colombo, in UTM zone 44N.
CRS, ORIGIN = 32644, np.array([373_000.0, 764_000.0])
_TO_DEGREES = Transformer.from_crs(CRS, 4326, always_xy=True)
SQUARE = shapely.box(0, 0, 400, 400)


def degrees(xy):
    return np.array(_TO_DEGREES.transform(*(np.asarray(xy, float) + ORIGIN).T.tolist())).T


def metres(place):
    return np.array([place.x, place.y]) - ORIGIN


def lattice(columns=4, rows=3, box=(40, 40, 360, 360)):
    west, south, east, north = box
    mesh = np.meshgrid(np.linspace(west, east, columns), np.linspace(south, north, rows))
    return np.stack(mesh, axis=-1).reshape(-1, 2)


def slope(xy):
    """Turbidity rising from 10 NTU in the west to 50 in the east, with a ripple."""
    return 10 + xy[:, 0] / 10 + np.sin(xy[:, 0] + xy[:, 1])


def sites(xy=None, **columns):
    xy = lattice() if xy is None else np.asarray(xy, float)
    longitude, latitude = degrees(xy).T
    names = [f"S{number + 1}" for number in range(len(xy))]
    place = {"site": names, "latitude": latitude.round(7), "longitude": longitude.round(7)}
    return pd.DataFrame(place | {"turbidity": slope(xy).round(2)} | columns)


class Folder:
    def __init__(self, path):
        self.path = path

    def csv(self, frame, name="sites.csv"):
        frame.to_csv(self.path / name, index=False)
        return self.path / name

    def geojson(self, *shapes, name="shore.geojson", names=(), to_file=degrees):
        features = [
            {
                "type": "Feature",
                "properties": {"name": names[place]} if names else None,
                "geometry": shapely.transform(shape, to_file).__geo_interface__,
            }
            for place, shape in enumerate(shapes)
        ]
        text = json.dumps({"type": "FeatureCollection", "features": features})
        (self.path / name).write_text(text)
        return self.path / name

    def mapper(self, frame, water=None, value="turbidity", **options):
        if water is not None:
            options["boundary"] = self.geojson(water)
        return Mapper(read_table(self.csv(frame)), MapOptions(value=value, **options))

    def predict(self, mapper, xy, **columns):
        at = sites(xy, **columns).drop(columns="turbidity")
        frame = mapper.points(read_table(self.csv(at, "at.csv")))
        return pd.read_csv(self.csv(frame, "points.csv"))
