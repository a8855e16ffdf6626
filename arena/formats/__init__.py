"""Which matches come next, given the results so far. No I/O: bots are numbers, chance an input."""
