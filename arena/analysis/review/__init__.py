"""Prices moves in chance of winning the game. docs/review.md gives the method."""

# The judge starts afresh after so many games, or a long match would make a replay slow.
REMEMBERED_GAMES = 50
