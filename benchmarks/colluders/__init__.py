"""Pairs of bots that cheat, honest bots that might be taken for them, and games between them."""
