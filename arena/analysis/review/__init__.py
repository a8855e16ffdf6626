"""Prices moves in chance of winning the game. docs/review.md gives the method."""
