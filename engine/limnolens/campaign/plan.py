"""Which photos make up which sample: from the folders, or from a corrected grouping file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from limnolens.errors import InputError
from limnolens.photos.reading import PHOTO_SUFFIXES
from limnolens.protocol import Role

BOTTLE_FILE, BOTTOM_FILE = "bottle.txt", "bottom-visible.txt"
_SKIP = "skip"


@dataclass
class PlannedSample:
    site: str
    sample: str
    photos: dict[Path, Role] = field(default_factory=dict)
    bottle: str = ""
    bottom_visible: bool = False


def plan_folders(root: Path) -> tuple[list[PlannedSample], list[Path]]:
    """The samples in SITE/ and SITE/VISIT/ folders, and the photos that lie loose in `root`."""
    if not root.is_dir():
        raise InputError(f"{root}: is not a folder")
    by_folder: dict[Path, list[Path]] = {}
    for path in sorted(root.rglob("*"), key=_natural_order):
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)
        if path.suffix.lower() in PHOTO_SUFFIXES and not hidden and not path.is_dir():
            by_folder.setdefault(path.parent, []).append(path)
    if not by_folder:
        raise InputError(f"{root}: holds no photos ({', '.join(PHOTO_SUFFIXES)})")
    loose = by_folder.pop(root, [])
    return [_from_folder(root, folder, paths) for folder, paths in by_folder.items()], loose


def role_by_name(path: Path) -> Role:
    name = path.name.lower()
    return (
        "reference"
        if name.startswith("reference")
        else "sky"
        if name.startswith("sky")
        else "water"
    )


def grouping_rows(root: Path, samples: list[PlannedSample]) -> list[dict[str, str]]:
    """The rows of a grouping file, which `read_grouping` takes back."""
    return [
        {
            "file": path.relative_to(root).as_posix(),
            "site": sample.site,
            "sample": sample.sample,
            "role": role,
            "bottle": sample.bottle,
            "bottom_visible": "yes" if sample.bottom_visible else "",
        }
        for sample in samples
        for path, role in sample.photos.items()
    ]


def read_grouping(root: Path, path: Path) -> list[PlannedSample]:
    from limnolens.chemistry.tables import read_table

    table = read_table(path)
    headers = {table.require(name): name for name in ("file", "site", "role")}
    headers |= {table.column(name) or "": name for name in ("sample", "bottle", "bottom_visible")}
    samples: dict[tuple[str, str], PlannedSample] = {}
    for cells in table.frame.fillna("").to_dict("records"):
        row = {name: str(cells.get(header, "")).strip() for header, name in headers.items()}
        role = row["role"].lower()
        if role == _SKIP:
            continue
        if role not in get_args(Role) or not row["site"]:
            raise InputError(
                f"{path}: {row['file']} needs a site, and a role of water, reference, sky or {_SKIP}"
            )
        key = row["site"], row.get("sample") or row["site"]
        sample = samples.setdefault(key, PlannedSample(*key))
        sample.photos[root / row["file"].replace("\\", "/")] = role  # type: ignore[assignment]
        sample.bottle = sample.bottle or row.get("bottle", "")
        sample.bottom_visible |= row.get("bottom_visible", "").lower() not in (
            "",
            "no",
            "n",
            "false",
            "0",
        )
    return list(samples.values())


def _from_folder(root: Path, folder: Path, paths: list[Path]) -> PlannedSample:
    place, label = folder.relative_to(root), folder / BOTTLE_FILE
    return PlannedSample(
        site=place.parts[0],
        sample=place.as_posix(),
        photos={path: role_by_name(path) for path in paths},
        bottle=label.read_text("utf-8-sig", errors="replace").strip() if label.exists() else "",
        bottom_visible=(folder / BOTTOM_FILE).exists(),
    )


def _natural_order(path: Path) -> list[str]:
    """IMG_9 before IMG_10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
