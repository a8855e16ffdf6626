"""Runs the ladder, which keeps the active bots playing for as long as a contest lasts."""
