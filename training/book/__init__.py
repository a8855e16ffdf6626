"""Solves each round between two players, and writes it as a page of the book."""
