"""Ratings from finishing places. Pure."""
