"""Shows a game in a notebook."""

from html import escape
from importlib.util import find_spec

from arena.records import GameRecord


def as_html(record: GameRecord) -> str:
    """Give the game's replay, or say what that needs."""
    if not find_spec("jinja2"):
        hint = "To see its replay, install perudo-arena with its [web] extra."
        return f"<pre>{escape(repr(record))}\n{hint}</pre>"
    from arena.web.embedded import embedded_replay

    return embedded_replay(record)
