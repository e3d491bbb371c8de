"""The study in docs/library.md, built into a package and installed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.companions import made_up

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


def install_example(folder):
    page, source = PAGE.read_text("utf-8"), folder / "source"
    source.mkdir()
    for name, code in re.findall(r"```\w+\n# (\w+\.(?:py|toml))\n(.*?)```", page, re.DOTALL):
        (source / name).write_text(code, "utf-8")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    (wheel,) = (source / "dist").glob("*.whl")
    install = ["pip", "install", "--offline", "--no-deps", "--no-cache", "-p", sys.executable]
    subprocess.run(
        [sys.executable, "-m", "uv", *install, "--target", folder / "site", wheel], check=True
    )
    return os.environ | {"PYTHONPATH": str(folder / "site")}


def test_an_installed_study_trains_and_its_model_predicts_without_it(
    limnolens, predicted, tmp_path
):
    made_up.rivers().to_csv(tmp_path / "table.csv", index=False)
    command = "train", "oxygen-line", tmp_path / "table.csv", "--out", tmp_path / "model", "--json"
    card = json.loads(limnolens(*command, env=install_example(tmp_path)).stdout)
    assert card["targets"]["dissolved_oxygen"]["usable"]
    assert "Oxygen from a straight line" in (tmp_path / "model" / "report.html").read_text("utf-8")

    new = made_up.rivers(seed=1)
    found = predicted(tmp_path / "model", new).predicted_dissolved_oxygen
    assert found.corr(new.dissolved_oxygen) > 0.9
