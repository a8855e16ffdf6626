"""Who sits where, in which order, on which deals. Pure: bots are numbers, chance is an input."""
