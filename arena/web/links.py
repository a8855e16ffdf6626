"""Where each page is: on the live site, or in a report on disk."""

from collections.abc import Container, Mapping
from urllib.parse import quote, urlencode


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

    def bot(self, name: str) -> str | None:
        # As a query, since a name may be anything, ".." included.
        return self.to("/bot", name=name)

    def game(self, number: int) -> str | None:
        return self.to(f"/games/{number}")

    def download(self, number: int) -> str:
        return self.to(f"/games/{number}/download")

    def tournament(self, number: int) -> str:
        return self.to(f"/tournaments/{number}")

    def tie(self, tournament: int | None, stage: int, tie: int) -> str:
        return self.to(f"/tournaments/{tournament}/stages/{stage}/ties/{tie}")


class DiskLinks(Links):
    live = False

    def __init__(self, bots: Mapping[str, int], games: Container[int]) -> None:
        self.home = "index.html"
        self.static = "static/"
        self._bots = bots
        self._games = games

    def bot(self, name: str) -> str | None:
        return f"bot-{self._bots[name]}.html" if name in self._bots else None

    def game(self, number: int) -> str | None:
        return f"game-{number}.html" if number in self._games else None

    def download(self, number: int) -> str:
        return f"game-{number}.jsonl"

    def tournament(self, number: int) -> str:
        return self.home

    def tie(self, tournament: int | None, stage: int, tie: int) -> str:
        return f"tie-{stage}-{tie}.html"
