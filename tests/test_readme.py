"""The README's commands, as pasted."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="the commands are for a POSIX shell")


def paste(containing, folder, change=("", "")):
    script = next(block for block in BLOCKS if containing in block).replace(*change)
    shutil.copytree(ROOT / "sample_images", folder / "sample_images")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_analyse(tmp_path):
    said = paste("limnolens analyse", tmp_path, (". .venv/bin/activate", ""))
    assert re.search(r"turbidity .*NTU.* exceeds", said)


def test_from_a_survey_to_a_model_and_a_map(tmp_path):
    paste("limnolens train", tmp_path)
    assert json.loads((tmp_path / "model/model.json").read_bytes())["targets"]["turbidity"][
        "usable"
    ]
    assert "predicted_turbidity_low" in (tmp_path / "predictions.csv").read_text("utf-8")
    assert (tmp_path / "map/report.html").exists()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("[!.]*/*.md")]:
        for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"#]+)', page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
