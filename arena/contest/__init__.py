"""A live contest: owners and their uploads, the ladder, grading, and what its pages show."""
