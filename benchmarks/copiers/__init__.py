"""A made-up class for the check for copies: honest entries, and ways to disguise a copy."""
