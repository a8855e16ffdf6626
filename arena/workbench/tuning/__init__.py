"""Searches for the best values of a bot's params, and confirms them on fresh deals."""
