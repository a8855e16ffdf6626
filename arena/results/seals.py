"""The keyed hash stored with each game. Old games are verified by it, so it must not change."""

import hashlib
from collections.abc import Sequence

import msgspec

from arena.perudo.deal import derive
from arena.referee.faults import Limits
from arena.store.bots import Version
from arena.store.competitions import Competition
from arena.store.matches import StoredMatch


def seal(seed: str, limits: Limits, game_id: int, seated: Sequence[Version], play: bytes) -> bytes:
    """Tie a game to its players and limits, so that even a change to another legal game shows."""
    bank = [limits.bank_seconds] if limits.bank_seconds else []  # Older seals have no place for it.
    context = (
        game_id,
        [(bot.name, bot.number, bot.program.digest) for bot in seated],
        (limits.move_seconds, limits.start_seconds, limits.memory_mb, *bank),
    )
    key = derive(seed.encode(), "seal")
    return hashlib.blake2b(msgspec.json.encode(context) + play, key=key, digest_size=16).digest()


def seed_of(competition: Competition, match: StoredMatch) -> str:
    """Give the seed of a played match's dice and seals."""
    return str(match.seed) if competition.is_ladder else competition.seed
