"""The public's pages as an organiser may see them: with what is held, muted or an owner's own."""

from collections.abc import Callable
from typing import Self, TypeVar

from arena.store.database import Transaction
from arena.web.links import Links
from arena.web.site import Site

_T = TypeVar("_T")

PREVIEW = "/admin/preview"
_PREVIEWED = ("/tournaments/", "/seasons/", "/bot", "/games")


class PreviewLinks(Links):
    def to(self, path: str, **query: object) -> str:
        return super().to(PREVIEW * path.startswith(_PREVIEWED) + path, **query)

    def source(self, name: str, version: int) -> str:
        return self.to("/admin/source", name=name, version=version)


class Preview(Site):
    """`guard.Gate` hands it to a visit only once that has shown an organiser's token."""

    def read(self, query: Callable[[Transaction], _T]) -> _T:
        with self._database.read() as tx:
            return query(tx)

    def afresh(self) -> Self:
        self._forget()
        return self
