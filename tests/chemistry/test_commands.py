import json

import pandas as pd

LAB = """Site;Date;Turbidity (NTU);pH;Nitrate (mg/L)
A;03/04/2025;5;8,7;44,27
B;03/04/2025;<10;7;ND
Blank;03/04/2025;<1;x;0
"""


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_import_correct_the_mapping_and_judge(limnolens, save, tmp_path):
    lab, out, mapping = save(LAB), tmp_path / "results.csv", tmp_path / "mapping.toml"
    refused = limnolens("lab", lab, "--out", out, "--save-mapping", mapping, status=2)
    assert "--date-order" in refused.stderr
    assert not out.exists()

    text = mapping.read_text("utf-8").replace("# date_order", "date_order")
    mapping.write_text(text.replace('"nitrate_n"', '"nitrate_n", basis = "NO3"'), "utf-8")
    photos = save("site,taken_at\nA,2025-04-03T10:00\nC,2025-04-03T11:00\n", "photos.csv")
    options = ["--mapping", mapping, "--standard", "sri-lanka-a", "--photos", photos]
    done = limnolens("lab", lab, "--out", out, *options)
    results = read(out)
    assert results["decision"].tolist() == [
        *("complies", "exceeds", "complies"),  # equal to the limit complies
        *("uncertain", "complies", "uncertain"),  # non-detects that could hide a breach
        *("", ""),
    ]
    assert results["limit"][1] == "6.0 to 8.5 (unverified)"
    assert "Bacteria and toxins were not assessed" in done.stdout
    assert "column 'pH', row 4 ('x')" in done.stderr
    assert read(tmp_path / "results.problems.csv")["row"].tolist() == ["4"]
    assert read(tmp_path / "results.joined.csv")["nitrate_n"].tolist() == ["10.0", ""]

    limnolens("lab", out, "--out", tmp_path / "again.csv")
    kept = list(results)[:10]
    assert read(tmp_path / "again.csv")[kept].equals(results[kept])


def test_an_index_with_edited_weights(limnolens, save, tmp_path):
    table = limnolens("weights", "pesce-wunderlin").stdout
    weights = save(table.replace("weight = 4", "weight = 8"), "weights.toml")
    lab = save("site,dissolved_oxygen,turbidity\nA,8,500\n")
    options = ["--index", "pesce-wunderlin", "--weights", weights, "--json"]
    summary = json.loads(limnolens("lab", lab, "--out", tmp_path / "r.csv", *options).stdout)
    assert summary["index"][0]["score"] == 80
    assert "unverified" in " ".join(summary["notes"])


def test_an_input_is_never_overwritten(limnolens, save):
    lab = save(LAB)
    assert "also an input" in limnolens("lab", lab, "--out", lab, status=2).stderr
    assert lab.read_text("utf-8") == LAB


def test_standards_and_parameters_are_listed(limnolens):
    assert "china-gb3838-lake-iii" in limnolens("standards").stdout
    assert "nitrate_n: at most 50 mg/L as NO3" in limnolens("standards", "who-drinking").stdout
    assert "beira-lake" in limnolens("standards", "nowhere", status=2).stderr
    assert "Nitrate as N (also from NO3)" in limnolens("parameters").stdout
