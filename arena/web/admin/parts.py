"""What the organiser's routes share."""

from collections.abc import Sequence
from math import ceil
from typing import Annotated, Generic, TypeVar

from fastapi import APIRouter, Depends
from msgspec import Struct

from arena.contest.office import Office
from arena.web.parameters import TheVisit

_T = TypeVar("_T")
_PAGE = 100


def router() -> APIRouter:
    return APIRouter(prefix="/admin", include_in_schema=False)


async def _office(visit: TheVisit) -> Office:
    return visit.site.office(visit.require_organiser())


TheOffice = Annotated[Office, Depends(_office)]


class Page(Struct, Generic[_T], frozen=True):
    items: Sequence[_T]
    number: int
    last: int


def page_of(items: Sequence[_T], number: int | None) -> Page[_T]:
    last = max(ceil(len(items) / _PAGE), 1)
    number = min(number or 1, last)
    return Page(items[(number - 1) * _PAGE : number * _PAGE], number, last)
