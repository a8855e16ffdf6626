"""Answers that are no pages, and how /openapi.json describes them. The API is public."""

from typing import Any
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, Response

from arena.contest.remote import Problem

SIGNED: dict[str, Any] = {"security": [{"token": []}]}
_REFERENCE = "#/components/schemas/{name}"
_KINDS: list[type] = []  # all that `gives` has been told of


def routers() -> tuple[APIRouter, APIRouter]:
    """Make a router for the API, and one for pages."""
    return APIRouter(prefix="/api"), APIRouter(include_in_schema=False)


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def as_file(name: str, content: bytes | str) -> Response:
    """Answer with a download, so that no browser runs a bot's text as a page."""
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=disposition, media_type="application/octet-stream")


def gives(kind: type | None, status: int = 200) -> dict[int | str, dict[str, Any]]:
    def described(answer: type, description: str) -> dict[str, Any]:
        _KINDS.append(answer)
        schema = {"$ref": _REFERENCE.format(name=answer.__name__)}
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    failure: dict[int | str, dict[str, Any]] = {"4XX": described(Problem, "Why not")}
    return {status: described(kind, "Done"), **failure} if kind else failure


def components() -> dict[str, object]:
    _, schemas = msgspec.json.schema_components(_KINDS, ref_template=_REFERENCE)
    return {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
