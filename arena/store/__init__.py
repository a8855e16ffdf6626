"""All that is kept, in SQLite or PostgreSQL. Plain objects go in and come out."""
