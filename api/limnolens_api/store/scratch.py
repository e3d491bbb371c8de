"""Working files. They lie in the data folder, where those that a crash leaves can be found."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from limnolens_api.store.folders import LONGEST_WRITE


class Scratch:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._root.mkdir(exist_ok=True)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """Work that may outlast `LONGEST_WRITE` must keep touching it."""
        # Windows cannot delete a file that is still open; a later sweep will.
        with tempfile.TemporaryDirectory(
            prefix="work-", dir=self._root, ignore_cleanup_errors=True
        ) as folder:
            yield Path(folder)

    def sweep(self) -> None:
        for folder in self._root.glob("work-*"):
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime > LONGEST_WRITE.total_seconds():
                    shutil.rmtree(folder, ignore_errors=True)
