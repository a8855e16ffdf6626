"""Ways to beat a champion heads-up, each with full knowledge of its weights."""
