"""Where each page is: on the live site, or in a report on disk."""

from collections.abc import Container, Mapping
from urllib.parse import quote, urlencode

from arena.store.competitions import Origin


class Links:
    live = True

    def __init__(self, root: str) -> None:
        self.root = root  # the path that the site is under, or nothing
        self.home = self.to("/")
        self.static = self.to("/static/")

    def to(self, path: str, **query: object) -> str:
        """Give the address of one of the live site's paths. What is `None` stays out of it."""
        given = {name: value for name, value in query.items() if value is not None}
        return self.root + path + f"?{urlencode(given, quote_via=quote)}" * bool(given)

    def within(self, path: str, origin: Origin | None, **query: object) -> str:
        """Do as `to` does, for a page that then shows only this competition."""
        which = {"tournament": origin.tournament, "season": origin.season} if origin else {}
        return self.to(path, **query, **which)

    def competition(self, origin: Origin) -> str:
        if origin.tournament is None:
            return self.to(f"/seasons/{origin.season}")
        return self.to(f"/tournaments/{origin.tournament}")

    def bot(self, name: str, origin: Origin | None = None) -> str | None:
        # As a query, since a name may be anything, ".." included.
        return self.within("/bot", origin, name=name)

    def source(self, name: str, version: int) -> str:
        return self.to("/api/bot/source", name=name, version=version)

    def game(self, number: int) -> str | None:
        return self.to(f"/games/{number}")

    def download(self, number: int) -> str:
        return self.to(f"/games/{number}/download")

    def tie(self, tournament: int | None, stage: int, tie: int) -> str:
        return self.to(f"/tournaments/{tournament}/stages/{stage}/ties/{tie}")


class DiskLinks(Links):
    live = False

    def __init__(self, bots: Mapping[str, int], games: Container[int]) -> None:
        self.home = "index.html"
        self.static = "static/"
        self._bots = bots
        self._games = games

    def competition(self, origin: Origin) -> str:
        return self.home

    def bot(self, name: str, origin: Origin | None = None) -> str | None:
        return f"bot-{self._bots[name]}.html" if name in self._bots else None

    def game(self, number: int) -> str | None:
        return f"game-{number}.html" if number in self._games else None

    def download(self, number: int) -> str:
        return f"game-{number}.jsonl"

    def tie(self, tournament: int | None, stage: int, tie: int) -> str:
        return f"tie-{stage}-{tie}.html"
