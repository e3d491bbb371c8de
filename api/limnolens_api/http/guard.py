"""Checks the token, role, rate, size and free space of a request before its body is read.

FastAPI reads a body before it resolves dependencies, so the route class runs the guard itself.
A route that names no guard fails at import.
"""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, Literal, ParamSpec, TypeVar

from anyio import to_thread
from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.types import Message

from limnolens import limits
from limnolens.errors import LimitError
from limnolens_api.runtime import Runtime
from limnolens_api.services import access, public
from limnolens_api.services.caller import Caller, InProject, Role, holds
from limnolens_api.store.tables import Member

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_FORM_OVERHEAD = 100_000
_STAFF_ALLOWANCE = 10
_BEARER = Depends(HTTPBearer(auto_error=False))


@dataclass(frozen=True)
class Body:
    max_bytes: int
    what: str
    is_upload: bool = False


JSON = Body(1_000_000, "a JSON body")
GEOJSON = Body(20_000_000, "a GeoJSON body")
PHOTO = Body(limits.PHOTO_BYTES, "a photo", is_upload=True)
PHOTOS = Body(5 * limits.PHOTO_BYTES, "one request (send photos one by one)", is_upload=True)
TABLE = Body(limits.TABLE_BYTES, "a table", is_upload=True)


@dataclass(frozen=True)
class Guard:
    """Lets anyone in. The subclasses' signatures tell OpenAPI what they need."""

    body: Body = JSON

    async def __call__(self, request: Request) -> Any:
        return request.state.admitted

    def admit(self, request: Request) -> object:
        return runtime_of(request)


@dataclass(frozen=True)
class PublishedGuard(Guard):
    async def __call__(self, request: Request, slug: Annotated[str, Path()]) -> Any:  # type: ignore[override]
        return request.state.admitted

    def admit(self, request: Request) -> InProject:
        return public.published_project(runtime_of(request), request.path_params["slug"])


@dataclass(frozen=True)
class TokenGuard(Guard):
    who: Literal["anyone", "server admin"] = "anyone"

    async def __call__(self, request: Request, _: Any = _BEARER) -> Any:
        return request.state.admitted

    def admit(self, request: Request) -> Member:
        member = _identify(request)
        if self.who == "server admin":
            access.require_server_admin(member)
        return member


@dataclass(frozen=True)
class RoleGuard(Guard):
    role: Role = "admin"

    async def __call__(
        self, request: Request, slug: Annotated[str, Path()], _: Any = _BEARER
    ) -> Any:  # type: ignore[override]
        return request.state.admitted

    def admit(self, request: Request) -> Caller:
        runtime, member = runtime_of(request), _identify(request)
        caller = access.enter(runtime, member, request.path_params["slug"], self.role)
        if request.method != "GET" and (self.body.is_upload or not caller.is_staff):
            factor = _STAFF_ALLOWANCE if holds(member, "analyst") else 1
            allowance = runtime.settings.uploads_per_minute * factor
            request.app.state.throttle.take(member.id, allowance, "uploads")
        return caller


Anyone = Annotated[Runtime, Depends(Guard())]
Published = Annotated[InProject, Depends(PublishedGuard())]
SignedIn = Annotated[Member, Depends(TokenGuard())]
ServerAdmin = Annotated[Member, Depends(TokenGuard(who="server admin"))]
Collector = Annotated[Caller, Depends(RoleGuard(role="collector"))]
CollectorWithPhoto = Annotated[Caller, Depends(RoleGuard(PHOTO, "collector"))]
CollectorWithPhotos = Annotated[Caller, Depends(RoleGuard(PHOTOS, "collector"))]
Analyst = Annotated[Caller, Depends(RoleGuard(role="analyst"))]
AnalystWithTable = Annotated[Caller, Depends(RoleGuard(TABLE, "analyst"))]
AnalystWithGeoJson = Annotated[Caller, Depends(RoleGuard(GEOJSON, "analyst"))]
Admin = Annotated[Caller, Depends(RoleGuard(role="admin"))]


class GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        (guard,) = (one.call for one in self.dependant.dependencies if isinstance(one.call, Guard))
        if isinstance(guard, RoleGuard):
            self.openapi_extra = {"x-role": guard.role}

        async def guarded(request: Request) -> Response:
            request.state.admitted = await to_thread.run_sync(guard.admit, request)
            return await handle(_within_limit(request, guard.body))

        return guarded


def guarded_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=f"/api/v1{prefix}", tags=[tag], route_class=GuardedRoute)


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


def base_url(request: Request) -> str:
    return str(runtime_of(request).settings.public_url or request.base_url).rstrip("/")


async def slowly(
    request: Request,
    call: Callable[Arguments, Result],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Result:
    """Runs a call that may wait long on threads of its own, leaving the usual ones to the rest."""
    limiter = request.app.state.slow_threads
    return await to_thread.run_sync(lambda: call(*arguments, **options), limiter=limiter)


def _identify(request: Request) -> Member:
    scheme, token = get_authorization_scheme_param(request.headers.get("Authorization"))
    member = access.identify(runtime_of(request), token if scheme.lower() == "bearer" else None)
    request.state.member_id = member.id
    return member


def _within_limit(request: Request, body: Body) -> Request:
    received = 0

    def check(size: int) -> None:
        if size > body.max_bytes + _FORM_OVERHEAD * body.is_upload:
            raise LimitError(f"the limit for {body.what} is {body.max_bytes // 1_000_000} MB")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    declared = int(request.headers.get("Content-Length", 0))
    check(declared)
    if body.is_upload:
        runtime_of(request).require_room(declared)
    return Request(request.scope, receive)
