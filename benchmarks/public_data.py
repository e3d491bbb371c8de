"""Where other people's data lies. None of it is part of the project."""

import os
from pathlib import Path

PUBLIC_DATA = Path(os.environ.get("LIMNOLENS_DATA", Path(__file__).parents[2] / "shared" / "data"))
