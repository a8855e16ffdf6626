"""A bot's files: reading a submission, packing it, and how each kind is run."""
