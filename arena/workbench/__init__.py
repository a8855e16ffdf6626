"""A bot author's tools. They need no database, and leave none behind."""
