"""Keeps files and rows in step across crashes.

A folder is noted as loose before anything is written to it. The transaction that adds its owner
removes the note, and the one that deletes its owner puts the note back. Nothing is deleted without
a note, so a server pointed at the wrong database cannot sweep files away.
"""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from limnolens_api.store.database import Database
from limnolens_api.store.files import Files
from limnolens_api.store.tables import LooseFolder, now

_log = logging.getLogger(__name__)
_LONGEST_WRITE = timedelta(hours=6)


@contextmanager
def staged(database: Database, files: Files, project_id: int, count: int) -> Iterator[list[str]]:
    """New folders. On leaving, those not committed with `keep` are deleted."""
    names = [secrets.token_hex(16) for _ in range(count)]
    folders = [f"{project_id}/{name[:2]}/{name}" for name in names]
    with database.writing(project_id) as session:
        deadline = now() + _LONGEST_WRITE
        session.add_all(LooseFolder(folder=folder, remove_after=deadline) for folder in folders)
    try:
        yield folders
    finally:
        try:
            _remove(database, files, LooseFolder.folder.in_(folders))
        except OSError as error:
            _log.warning("left unused files for a later sweep: %s", error)


def keep(session: Session, folder: str) -> str:
    session.execute(delete(LooseFolder).where(LooseFolder.folder == folder))
    return folder


def release(session: Session, folders: Sequence[str]) -> None:
    """Marks folders for the next `sweep`."""
    session.add_all(LooseFolder(folder=folder, remove_after=now()) for folder in folders)


def sweep(database: Database, files: Files) -> None:
    _remove(database, files, LooseFolder.remove_after <= now())


def _remove(database: Database, files: Files, which: ColumnElement[bool]) -> None:
    with database.reading() as session:
        folders = session.scalars(select(LooseFolder.folder).where(which)).all()
    for folder in folders:
        files.delete_folder(folder)
        with database.writing() as session:
            session.execute(delete(LooseFolder).where(LooseFolder.folder == folder))
