"""Play games between plain functions, and read games back, all in your own process.

This is for a bot's author, at home. In the sandbox, a bot has `arena.bot.State`.
"""

from arena.lab._bots import load
from arena.lab._play import Strategy, play_game, play_match, rules
from arena.recorded.files import read_games, write_games
from arena.recorded.views import Decision, decisions
from arena.records import GameRecord

__all__ = [
    "Decision",
    "GameRecord",
    "Strategy",
    "decisions",
    "load",
    "play_game",
    "play_match",
    "read_games",
    "rules",
    "write_games",
]
