"""The server's speed: uploads against `extract`, pages against size, and exports' memory.

python -m benchmarks.service [uploads] [pages]
"""

import os
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from sqlalchemy import insert, select

from benchmarks.public_data import PUBLIC_DATA
from benchmarks.running_server import ADMIN_TOKEN, Server, peak_memory
from limnolens.campaign.extraction import extract
from limnolens.protocol import Protocol
from limnolens.simulation.samples import render_sample
from limnolens_api.store.database import Database
from limnolens_api.store.tables import Sample

SAMPLES, ROUNDS = 20, 3
SIZES = 1000, 100_000
BOUNDARY = uuid.uuid4().hex
LAST_LINE = f"--{BOUNDARY}--\r\n".encode()


def project(server: Server, slug: str):
    body = {"slug": slug, "name": slug, "standard": "beira-lake"}
    server.client().post("/projects", json=body).raise_for_status()
    return server.client(path=f"/projects/{slug}")


def timed(work, processes) -> tuple[float, float]:
    """Seconds on the clock, and of processor time in `processes`."""

    def used() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in processes)

    started, before = time.perf_counter(), used()
    work()
    return time.perf_counter() - started, used() - before


def connect(server: Server) -> closing[HTTPConnection]:
    """A bare client, since it shares the server's cores and a real phone would not."""
    return closing(HTTPConnection(server.url.removeprefix("http://")))


def file_part(field: str, jpeg: bytes) -> list[bytes]:
    """The same picture as a file of its own."""
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{field}"; filename="a.jpg"'
    return [f"{head}\r\n\r\n".encode(), jpeg, uuid.uuid4().bytes + b"\r\n"]


def send(phone: HTTPConnection, method: str, path: str, body: list[bytes]) -> None:
    form = f"multipart/form-data; boundary={BOUNDARY}"
    headers = {
        "Authorization": f"Bearer {ADMIN_TOKEN}",
        "Content-Length": str(sum(map(len, body))),
        "Content-Type": form if method == "POST" else "application/json",
    }
    phone.request(method, f"/api/v1/projects/lake{path}", body, headers)
    response = phone.getresponse()
    answer = response.read()
    assert response.status == 201, answer


def uploads(folder: Path) -> None:
    (rendered,) = render_sample(seed=2027, photos=1, size=(4032, 3024), clutter=True).water
    upload_rates(folder / "rendered", rendered)
    if (real := PUBLIC_DATA / "photos" / "phones" / "pixel1.jpg").exists():
        upload_rates(folder / "real", real.read_bytes())


def upload_rates(folder: Path, photo: bytes) -> None:
    photos = [photo + bytes([number]) for number in range(3)]
    for site in range(SAMPLES):
        (folder / "photos" / f"S{site}").mkdir(parents=True)
        for number, jpeg in enumerate(photos):
            (folder / "photos" / f"S{site}" / f"{number}.jpg").write_bytes(jpeg + b"%d" % site)

    def whole(site: int) -> None:
        parts = [part for jpeg in photos for part in file_part("water", jpeg)]
        label = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="site"\r\n\r\nS{site}\r\n'
        with connect(server) as phone:
            send(phone, "POST", "/samples", [*parts, label.encode(), LAST_LINE])

    def one_by_one(site: int) -> None:
        path = f"/samples/{uuid.uuid4()}"
        with connect(server) as phone:
            send(phone, "PUT", path, [b'{"site": "S%d"}' % site])
            for jpeg in photos:
                send(phone, "POST", f"{path}/photos", [*file_part("file", jpeg), LAST_LINE])

    with (
        Server(folder / "data", "--no-worker") as server,
        ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as phones,
    ):
        project(server, "lake")
        list(phones.map(whole, range(4)))
        ways = {
            "extract": (lambda: extract(folder / "photos", Protocol()), [psutil.Process()]),
            "a sample a request": (
                lambda: list(phones.map(whole, range(SAMPLES))),
                server.family(),
            ),
            "a photo a request": (
                lambda: list(phones.map(one_by_one, range(SAMPLES))),
                server.family(),
            ),
        }
        rounds = [[timed(*way) for way in ways.values()] for _ in range(ROUNDS)]
    count, seconds = SAMPLES * len(photos), np.median(rounds, axis=0)
    print(f"{count} JPEGs of 12 MP and {len(photos[0]) / 1e6:.1f} MB; medians of {ROUNDS} rounds")
    for name, (clock, processor) in zip(ways, seconds, strict=True):
        print(
            f"  {name:20} {count / clock:5.1f} photos/s ({seconds[0, 0] / clock:4.0%} of extract), "
            f"{1000 * processor / count:4.0f} ms of CPU each ({seconds[0, 1] / processor:4.0%})"
        )


def fill(server: Server, slug: str, size: int):
    """One uploaded sample, copied row by row to 20 visits a day."""
    http = project(server, slug)
    sites = [http.post("/sites", json={"name": f"S{n}"}).json()["id"] for n in range(10)]
    id = http.post("/samples", files={"water": ("a.jpg", render_sample().water[0])}).json()["id"]
    database = Database(server.data / "limnolens.sqlite")
    with database.writing() as session:
        newest = select(Sample.__table__).where(Sample.uuid == id).order_by(Sample.id.desc())
        row = dict(session.execute(newest).mappings().first())
        del row["id"]
        for first in range(0, size, 1000):
            copies = [
                row
                | {"uuid": str(uuid.uuid4()), "site_id": sites[n % 10]}
                | {
                    "taken_at": row["taken_at"] - timedelta(n // 20),
                    "day": row["day"] - timedelta(n // 20),
                }
                | {"review": "pending" if n < 100 else "approved"}
                for n in range(first, first + 1000)
            ]
            session.execute(insert(Sample), copies)
    database.engine.dispose()
    oldest = row["day"] - timedelta(size // 20 - 10)
    after = http.get("/samples", params={"date_to": oldest}).json()["next"]
    queries = {"first": {}, "deep": {"after": after}, "one site": {"site_id": sites[3]}}
    queries |= {"to review": {"review": "pending"}, "old dates": {"date_to": oldest}}
    return http, queries | {"site, approved": {"site_id": sites[3], "review": "approved"}}


def page_ms(http, query: dict) -> float:
    started = time.perf_counter()
    assert len(http.get("/samples", params=query).json()["items"]) == 50
    return 1000 * (time.perf_counter() - started)


def export_cost(server: Server, http, format: str) -> str:
    started, before = time.perf_counter(), server.process.memory_info().rss
    with (
        peak_memory(lambda: [server.process]) as peak,
        http.stream("GET", f"/export.{format}") as body,
    ):
        size = sum(map(len, body.raise_for_status().iter_bytes()))
    seconds = time.perf_counter() - started
    return f"{size / 1e6:6.1f} MB in {seconds:5.1f} s, memory +{(peak[0] - before) / 1e6:.0f} MB"


def pages(folder: Path) -> None:
    with (
        Server(folder / "small", "--no-worker") as small,
        Server(folder / "large", "--no-worker") as large,
    ):
        filled = [
            fill(server, "lake", size) for server, size in zip((small, large), SIZES, strict=True)
        ]
        print(f"A page of 50, with {SIZES[0]:,} and {SIZES[1]:,} samples; medians of 30")
        for name in filled[0][1]:
            times = [[page_ms(http, queries[name]) for http, queries in filled] for _ in range(30)]
            few, many = map(median, zip(*times, strict=True))
            print(f"  {name:20} {few:5.1f} ms {many:5.1f} ms   ratio {many / few:.2f}")
        print("Exports")
        for format in ("csv", "geojson", "xlsx"):
            for server, (http, _), size in zip((small, large), filled, SIZES, strict=True):
                http.get(f"/export.{format}", params={"review": "pending"})  # Loads its libraries.
                print(
                    f"  {format:8} {size:7,} samples: {export_cost(server, http, format)}",
                    flush=True,
                )


def main() -> None:
    for name in sys.argv[1:] or ("uploads", "pages"):
        with tempfile.TemporaryDirectory() as folder:
            {"uploads": uploads, "pages": pages}[name](Path(folder))


if __name__ == "__main__":
    main()
