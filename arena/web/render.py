"""Templates, for the live site and for a report on disk."""

from pathlib import Path

import jinja2
import msgspec

from arena import text
from arena.perudo import words
from arena.perudo.options import describe_rules
from arena.rating.estimate import PROVISIONAL_GAMES
from arena.web import drawing
from arena.web.links import Links

STATIC = Path(__file__).with_name("static")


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
            "visit": None,
            "said": "",
        }
        self._templates.filters |= {
            "percent": lambda share: f"{share:.1%}",
            "rating": lambda rating: f"{rating:z.1f}",
            "number": lambda count: f"{count:,}",
            "moment": lambda at: f"{at[:10]} {at[11:16]} UTC",
            "counted": text.counted,
            "chance": text.chance,
            "round_name": words.round_name,
            "builtins": msgspec.to_builtins,
            "listed": text.listed,
            "line": text.one_line,
            "lines": text.lines,
            "rules": describe_rules,
        }

    def render(self, template: str, **values: object) -> str:
        return self._templates.get_template(f"{template}.html").render(values)
