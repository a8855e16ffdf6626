"""Play and study games from Python, in a script or a notebook.

This is for a bot's author, at home. A bot may import it in the sandbox too, where the arena's files
can't be read. So all that works there is imported here, and all that doesn't, only when called.
"""

from arena.lab._bots import load
from arena.lab._compete import compare, tournament
from arena.lab._notebook import as_html
from arena.lab._play import Strategy, play_game, play_match, rules
from arena.recorded.files import read_games, write_games
from arena.recorded.rows import moves
from arena.recorded.views import Decision, decisions
from arena.records import GameRecord

# Jupyter looks for this. It is set here because records know nothing of pages.
GameRecord._repr_html_ = as_html  # type: ignore[attr-defined]

__all__ = [
    "Decision",
    "GameRecord",
    "Strategy",
    "compare",
    "decisions",
    "load",
    "moves",
    "play_game",
    "play_match",
    "read_games",
    "rules",
    "tournament",
    "write_games",
]
