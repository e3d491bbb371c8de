import csv
import io

import openpyxl
import pytest

from tests.service.support import answer, refusal

METRE = 1 / 111_195  # In degrees of latitude


def north(metres):
    return {"latitude": 6.9 + metres * METRE, "longitude": 79.8}


def test_a_sample_takes_its_named_site_else_the_nearest_else_a_new_one(lake):
    lake.post("/sites", name="S01", **north(0))
    lake.post("/sites", name="S02", **north(70))
    assert lake.open(site="s 1", **north(69))["site"] == "S01"
    assert lake.open(**north(40))["site"] == "S02"
    new = lake.open(**north(121))
    assert new["site"] == lake.open(**north(130))["site"] == "New site 3"
    assert [site["samples"] for site in lake.get("/sites")] == [2, 1, 1]


def test_moving_renaming_and_merging_survive_a_phones_retry(lake):
    notes = {"site": "Jety", **north(0)}
    sample, jetty = lake.open(**notes), lake.post("/sites", name="Jetty", **north(5))
    refusal(lake.http.patch(f"/sites/{sample['site_id']}", json={"name": "jetty"}), 409)
    refusal(lake.http.delete(f"/sites/{sample['site_id']}"), 409)

    lake.post(f"/sites/{sample['site_id']}/merge", into=jetty["id"])
    answer(lake.http.patch(f"/sites/{jetty['id']}", json={"name": "Old jetty"}))
    assert [lake.open(site=name)["site"] for name in ("Jety", "Jetty")] == ["Old jetty"] * 2

    bay, cove = (lake.post("/sites", name=name) for name in ("Bay", "Cove"))
    answer(lake.http.patch(f"/samples/{sample['id']}", json={"site_id": bay["id"]}))
    lake.post(f"/sites/{bay['id']}/merge", into=cove["id"])
    assert lake.open(sample["id"], **notes, notes="edited")["site"] == "Cove"
    assert [site["name"] for site in lake.get("/sites")] == ["Cove", "Old jetty"]


def test_a_site_follows_a_correction_of_the_one_sample_that_placed_it(lake):
    def latitude():
        (site,) = lake.get("/sites")
        return site["latitude"]

    id = lake.open(site="Jetty", **north(9000))["id"]
    lake.open(id, site="Jetty", **north(3000))
    assert latitude() == north(3000)["latitude"]
    corrected = answer(lake.http.patch(f"/samples/{id}", json=north(0)))
    assert latitude() == 6.9 and "far-from-site" not in str(corrected["flags"])
    lake.open(site="Jetty", **north(5))
    answer(lake.http.patch(f"/samples/{id}", json=north(20)))
    assert latitude() == 6.9


def test_position_error_by_phone_model(lake):
    lake.post("/sites", name="Post", surveyed=True, **north(0))
    lake.post("/sites", name="Guess", **north(500))
    for metres in (3, -4):
        lake.open(site="Post", device="Phone A", accuracy_m=3.5, **north(metres))
    lake.open(site="Post", device="Phone B", **north(80))
    lake.open(site="Guess", device="Phone A", **north(0))
    lake.open(site="Post", device="Phone A", position_source="pin", **north(30))
    lake.open(site="Post", device="Phone A")

    a, b = lake.get("/gnss")
    assert (a["device"], a["fixes"], a["within_claimed"]) == ("Phone A", 2, 0.5)
    assert [a["mean_m"], a["rms_m"], b["max_m"]] == pytest.approx([3.5, 12.5**0.5, 80], abs=0.01)


def test_labels_are_printed_beforehand_and_a_visit_needs_no_photo(lake):
    codes = lake.post("/labels", count=30)["codes"]
    assert len(set(codes)) == 30
    pdf = lake.http.post("/labels.pdf", json={"codes": codes}).content
    assert pdf.startswith(b"%PDF") and b"/Count 2" in pdf
    refusal(lake.http.post("/labels.pdf", json={"codes": ["LL-222-223"]}), 422)

    visit = lake.open(
        site="Jetty", bottle=codes[0].lower(), taken_at="2026-03-14T09:00", **north(0)
    )
    assert (visit["photos"], visit["flags"]) == ([], [])
    assert [each["id"] for each in lake.samples(bottle=codes[0])] == [visit["id"]]


def test_outlines_are_checked_and_keep_only_names(lake):
    ring = [[79.8, 6.9], [79.81, 6.9], [79.8, 6.91], [79.8, 6.9]]
    shape = {"type": "Polygon", "coordinates": [ring]}
    assert lake.get("/outlines/shoreline") is None
    feature = {"type": "Feature", "geometry": shape, "properties": {"NAME": "Lake", "owner": "X"}}
    answer(lake.http.put("/outlines/shoreline", json=feature))
    assert lake.get("/outlines/shoreline")["features"] == [
        feature | {"properties": {"name": "Lake"}}
    ]
    in_metres = {"type": "Point", "coordinates": [373000, 764000]}
    assert "degrees" in refusal(lake.http.put("/outlines/inlets", json=in_metres), 422)
    assert "GeoJSON" in refusal(lake.http.put("/outlines/inlets", json={"type": "Lake"}), 422)


def test_pages_cover_each_sample_once_while_more_arrive(lake):
    ids = {lake.open(taken_at=f"2026-03-{1 + n // 3:02}T09:00")["id"] for n in range(11)}
    seen, query = [], {}
    for _ in range(3):
        page = lake.get("/samples", limit=4, **query)
        seen, query = seen + page["items"], {"after": page["next"]}
        lake.open(taken_at="2026-04-01T09:00")
    assert page["next"] is None
    assert sorted(each["id"] for each in seen) == sorted(ids)
    assert [each["day"] for each in seen] == sorted((each["day"] for each in seen), reverse=True)
    assert len(lake.samples(date_from="2026-03-02", date_to="2026-03-03")) == 6


def test_exports_keep_users_text_as_text(lake):
    formula = '=HYPERLINK("x"), ශ්‍රී'
    lake.open(
        site=formula,
        notes="@SUM(1)\nsecond line",
        readings={"temperature": -1.5, "ph": 7},
        **north(0),
    )
    lake.review(lake.open(), "rejected", "+1+1")

    rows = list(csv.DictReader(io.StringIO(lake.http.get("/export.csv").text)))
    assert [(row["site"], row["source"], row["value"]) for row in rows] == [
        ("", "", ""), (f"'{formula}", "meter", "-1.5"), (f"'{formula}", "meter", "7.0"),
    ]  # fmt: skip
    assert (rows[0]["review_reason"], rows[1]["notes"]) == ("'+1+1", "'@SUM(1)\nsecond line")

    sheet = openpyxl.load_workbook(io.BytesIO(lake.http.get("/export.xlsx").content)).active
    assert not any(cell.data_type == "f" for row in sheet for cell in row)
    assert [row[list(rows[0]).index("value")] for row in sheet.values] == ["value", None, -1.5, 7]

    (feature,) = lake.get("/export.geojson", review="pending")["features"]
    assert feature["geometry"]["coordinates"] == [79.8, 6.9]
    assert [feature["properties"][key] for key in ("site", "ph", "ph_source")] == [
        formula,
        7,
        "meter",
    ]
