"""Builds and measures the champion. See docs/champion.md."""
