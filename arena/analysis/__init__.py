"""What the record of a game says about its players. No I/O."""
