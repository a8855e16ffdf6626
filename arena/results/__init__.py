"""What a competition has produced, in the same way for a tournament and for a ladder."""
