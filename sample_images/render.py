"""Makes the files beside it again: python sample_images/render.py"""

import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from limnolens.simulation.lake import write_demo_lake
from limnolens.simulation.samples import render_sample
from limnolens.simulation.tags import Visit

here = Path(__file__).parent
# After the demo's survey, or an upload there would be joined to another water's bottle.
visit = Visit(time=Visit().time + timedelta(days=7))
water = {"turbidity_ntu": 14, "chlorophyll_ug_l": 15, "cdom_per_m": 0.6, "visit": visit}
render_sample(**water, seed=101, sky=True, clutter=True).write(here / "card")
render_sample(**water, seed=102, card=False, size=(640, 480)).write(here / "white-sheet")
(here / "glare.jpg").write_bytes(render_sample(**water, seed=103, fault="glare", photos=1).water[0])
with tempfile.TemporaryDirectory() as lake:
    write_demo_lake(Path(lake))
    shutil.copy(Path(lake, "lab.csv"), here)
