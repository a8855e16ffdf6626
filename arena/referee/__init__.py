"""Plays matches between bots, and turns each bot's failures into faults."""
