"""Who changed what, and when."""

from datetime import datetime
from typing import Any

from pydantic import Field

from limnolens_api.services.caller import Caller
from limnolens_api.services.schema import Page, View
from limnolens_api.store.paging import newest_first
from limnolens_api.store.tables import Change


class Person(View):
    id: int
    name: str


class ChangeView(View):
    id: int
    at: datetime
    member: Person
    action: str
    subject: str = Field(examples=["site:4"])
    details: dict[str, Any]


def list_changes(
    caller: Caller, subject: str | None, after: int | None, limit: int
) -> Page[ChangeView]:
    """Newest first."""
    wanted = [Change.project_id == caller.project.id]
    if subject:
        wanted.append(Change.subject == subject)
    with caller.reading() as session:
        rows, next = newest_first(session, Change, wanted, after, limit)
        return Page(items=[ChangeView.model_validate(row) for row in rows], next=next)
