"""What the organiser says on the front page."""

from arena import text
from arena.errors import UsageError
from arena.store import announcement
from arena.store.database import Database

MOST_CHARACTERS = 1000


def announce(database: Database, words: str) -> None:
    """Replace the announcement or, with no words, take it down."""
    words = words.replace("\r\n", "\n")
    if len(words) > MOST_CHARACTERS:
        raise UsageError("That is too long", f"keep it to {MOST_CHARACTERS:,} characters.")
    with database.write() as tx:
        announcement.put(tx, text.lines(words))
