"""Looks for pairs of bots that favour each other. docs/collusion.md gives the method."""
