"""Reading games back: from a file, and as each bot saw them."""
