"""Which bots are an owner's, and how many they may have at once."""

from arena import text
from arena.contest.private import ForbiddenError, owns
from arena.store import bots, owners
from arena.store.database import Transaction


def own_bot(tx: Transaction, owner: str, name: str) -> bots.Bot:
    bot = bots.find(tx, name)
    if not owns(owner, bot.current.name):
        raise ForbiddenError("Only a bot's owner may change it", "sign in with its token.")
    return bot


def taken(tx: Transaction, owner: str) -> list[str]:
    """List the bots that fill an owner's slots."""
    return [
        name
        for name, bot in bots.by_name(tx).items()
        if owners.name_stem(name) == owner and not bot.retired
    ]


def objection(tx: Transaction, name: str, most: int) -> tuple[str, str] | None:
    """Give a cause and a hint if its owner has no slot for a bot of this name."""
    others = [its for its in taken(tx, owners.name_stem(name)) if its != name]
    is_in = any(not bot.retired for bot in bots.by_name(tx, name).values())
    if is_in or len(others) < most:
        return None
    return (
        f"Each entrant may have {text.counted(most, 'bot')}, and you have {text.listed(others)}",
        "upload under the same name to replace one, or retire one on the site, under Your bots.",
    )
