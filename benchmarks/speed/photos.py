"""Photo analysis against the plain baseline, through the library and the command line."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from benchmarks import baseline
from benchmarks.public_data import PUBLIC_DATA
from limnolens.analysis import analyse
from limnolens.simulation.phone import Phone
from limnolens.simulation.samples import render_sample

SIZES = {"12 MP": (4032, 3024), "48 MP": (8064, 6048)}
REAL_FILES = ("pixel1.jpg", "pixel6pro_ultrahdr_pond.jpg", "pixel6pro_ultrahdr_sky.jpg")
LIMNOLENS = sys.executable, "-m", "limnolens_api"
BASELINE = sys.executable, "-m", "benchmarks.baseline"
CAMPAIGN_SITES, PHOTOS_A_SITE = 100, 10


def fastest(*calls, repeats: int = 9) -> list[float]:
    """The calls take turns, so that a busy machine slows them alike."""
    times = [[] for _ in calls]
    for _ in range(repeats):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def show(work: str, ours: float, against: str, theirs: float) -> None:
    print(
        f"{work:<42}{ours * 1e3:8.0f} ms  {theirs / ours:4.1f}x {against} ({theirs * 1e3:.0f} ms)"
    )


def run(*command) -> None:
    subprocess.run([*map(str, command)], check=True, capture_output=True)


def one_photo(label: str, path: Path) -> None:
    ours, plain, decode = fastest(
        lambda: analyse([path]), lambda: baseline.features(str(path), 1), lambda: cv2.imread(path)
    )
    show(label, ours, "the baseline", plain)
    show("", ours, "cv2.imread", decode)


def cold_start(photo: Path, folder: Path) -> None:
    samples, table = folder / "lake", folder / "photos.csv"
    run(*LIMNOLENS, "demo-lake", "--out", samples)
    run(*LIMNOLENS, "extract", samples / "photos", "--out", table)
    run(
        *LIMNOLENS,
        "train",
        "colour-forest",
        table,
        "--lab",
        samples / "lab.csv",
        "--out",
        folder / "model",
    )
    ours, plain = fastest(
        lambda: run(*LIMNOLENS, "analyse", photo, "--model", folder / "model", "--json"),
        lambda: run(*BASELINE, photo, photo),
        repeats=5,
    )
    show("`analyse` with a model, cold start", ours, "the baseline, which has no model", plain)


def campaign(photo: Path, folder: Path) -> None:
    photos = [
        folder / f"{site}" / f"{n}.jpg"
        for site in range(CAMPAIGN_SITES)
        for n in range(PHOTOS_A_SITE)
    ]
    for path in photos:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, path)
    cores = os.cpu_count()

    def plain() -> None:
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(lambda core: run(*BASELINE, photo, *photos[core::cores]), range(cores)))

    ours, theirs = fastest(
        lambda: run(*LIMNOLENS, "extract", folder, "--out", folder / "out.csv"), plain, repeats=1
    )
    show(f"`extract`, {len(photos)} photos, {cores} cores", ours, "the baseline", theirs)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, rendered = Path(name), {}
        for label, size in SIZES.items():
            sample = render_sample(seed=2027, photos=1, size=size, clutter=True)
            (rendered[label],) = sample.write(folder / label)
            one_photo(f"{label} JPEG with the card, rendered", rendered[label])
        noisy = Phone(noise=0.035)  # As large a file as a real phone writes
        (path,) = render_sample(seed=2027, photos=1, size=SIZES["12 MP"], phone=noisy).write(
            folder / "noisy"
        )
        one_photo(f"12 MP, the same at {path.stat().st_size / 1e6:.1f} MB", path)
        for path in (PUBLIC_DATA / "photos" / "phones" / file for file in REAL_FILES):
            if path.exists():
                one_photo(f"12 MP {path.name}", path)
        cold_start(rendered["12 MP"], folder)
        campaign(rendered["12 MP"], folder / "campaign")


if __name__ == "__main__":
    main()
