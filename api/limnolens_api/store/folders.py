"""Keeps files and rows in step across crashes.

A folder is noted as loose before anything is written to it. The transaction that adds its owner
removes the note, and the one that deletes its owner puts the note back. Nothing is deleted without
a note, so a server pointed at the wrong database cannot sweep files away.
"""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, insert, select
from sqlalchemy.orm import Session

from limnolens_api.store.database import Database
from limnolens_api.store.files import Files
from limnolens_api.store.tables import LooseFolder, now

_log = logging.getLogger(__name__)
LONGEST_WRITE = timedelta(hours=6)
_NOTE = insert(LooseFolder)
_FORGET = delete(LooseFolder).where(LooseFolder.folder == bindparam("name"))


class Stage:
    """New folders to write to. `keep` one in the transaction that adds its owner."""

    def __init__(self, project_id: int, count: int) -> None:
        names = [secrets.token_hex(16) for _ in range(count)]
        self.folders = [f"{project_id}/{name[:2]}/{name}" for name in names]
        self.kept: set[str] = set()

    @property
    def folder(self) -> str:
        (only,) = self.folders
        return only

    def keep(self, session: Session, folder: str | None = None) -> str:
        folder = folder or self.folder
        session.connection().execute(_FORGET, {"name": folder})
        self.kept.add(folder)
        return folder


@contextmanager
def staged(database: Database, files: Files, project_id: int, count: int) -> Iterator[Stage]:
    """On leaving, the folders that were not committed are deleted."""
    stage, deadline = Stage(project_id, count), now() + LONGEST_WRITE
    with database.writing(project_id) as session:
        notes = [{"folder": folder, "remove_after": deadline} for folder in stage.folders]
        session.connection().execute(_NOTE, notes)
    try:
        yield stage
    except BaseException:
        stage.kept.clear()  # Only the database knows whether the commit went through.
        raise
    finally:
        try:
            if len(stage.kept) < count:
                _remove(database, files, LooseFolder.folder.in_(stage.folders))
        except OSError as error:
            _log.warning("left unused files for a later sweep: %s", error)


def release(session: Session, folders: Sequence[str]) -> None:
    """Marks folders for the next `sweep`."""
    session.add_all(LooseFolder(folder=folder, remove_after=now()) for folder in folders)


def sweep(database: Database, files: Files) -> None:
    _remove(database, files, LooseFolder.remove_after <= now())


def _remove(database: Database, files: Files, which: ColumnElement[bool]) -> None:
    with database.reading() as session:
        folders = session.scalars(select(LooseFolder.folder).where(which)).all()
    for folder in folders:
        # Windows cannot delete a file that is being read. Its note stays for the next sweep.
        with suppress(PermissionError):
            files.delete_folder(folder)
            with database.writing() as session:
                session.connection().execute(_FORGET, {"name": folder})
