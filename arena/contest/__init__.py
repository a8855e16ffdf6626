"""A live contest: owners, their tokens and uploads, and grading."""
