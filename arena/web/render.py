"""Templates, for the live site and for a report on disk."""

from collections.abc import Container, Mapping
from pathlib import Path
from urllib.parse import quote

import jinja2

from arena import text
from arena.perudo import words
from arena.perudo.options import describe_rules
from arena.rating.estimate import PROVISIONAL_GAMES
from arena.web import drawing

STATIC = Path(__file__).with_name("static")


class Links:
    live = True
    home = "/"
    static = "/static/"

    def bot(self, name: str) -> str | None:
        # As a query, since a name may be anything, ".." included.
        return f"/bot?name={quote(name, safe='')}"

    def game(self, number: int) -> str | None:
        return f"/games/{number}"

    def download(self, number: int) -> str:
        return f"/games/{number}/download"

    def tournament(self, number: int) -> str:
        return f"/tournaments/{number}"

    def tie(self, tournament: int | None, stage: int, tie: int) -> str:
        return f"/tournaments/{tournament}/stages/{stage}/ties/{tie}"


class DiskLinks(Links):
    live = False
    home = "index.html"
    static = "static/"

    def __init__(self, bots: Mapping[str, int], games: Container[int]) -> None:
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


class Renderer:
    def __init__(self, title: str, links: Links) -> None:
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {
            "site": title,
            "links": links,
            "drawing": drawing,
            "provisional_games": PROVISIONAL_GAMES,
            "viewer": None,
        }
        self._templates.filters |= {
            "percent": lambda share: f"{share:.1%}",
            "number": lambda count: f"{count:,}",
            "moment": lambda at: f"{at[:10]} {at[11:16]} UTC",
            "counted": text.counted,
            "chance": text.chance,
            "listed": text.listed,
            "line": text.one_line,
            "lines": text.lines,
            "claim": lambda call: words.bid(call.quantity, call.face),
            "rules": describe_rules,
        }

    def render(self, template: str, **values: object) -> str:
        return self._templates.get_template(f"{template}.html").render(values)
