"""A contest from end to end: entering bots, playing, resuming, rating and verifying."""
