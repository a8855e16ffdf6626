"""All that a tournament's seed decides. Stored games are verified by it: it must never change."""

import hashlib
import secrets
from collections.abc import Sequence
from random import Random

import msgspec

from arena.perudo.deal import derive
from arena.store.bots import Version
from arena.store.tournaments import Tournament

# A bot can test guesses at the seed against its own dice.
SAFE_LENGTH = 20


def new_seed() -> str:
    return secrets.token_hex(16)


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def schedule_random(seed: str) -> Random:
    return Random(derive(seed.encode(), "schedule"))


def deal_name(deal_set: int, game: int) -> str:
    return f"{deal_set}-{game}"


def deal_key(seed: str, deal_set: int, game: int) -> bytes:
    return derive(seed.encode(), f"deal {deal_name(deal_set, game)}")


def seal(tournament: Tournament, game_id: int, seated: Sequence[Version], play: bytes) -> bytes:
    """Ties a game to its players and limits, so that even a change to another legal game shows."""
    limits = tournament.setup.limits
    context = (
        game_id,
        [(bot.name, bot.number, bot.program.digest) for bot in seated],
        (limits.move_seconds, limits.start_seconds, limits.memory_mb),
    )
    key = derive(tournament.seed.encode(), "seal")
    return hashlib.blake2b(msgspec.json.encode(context) + play, key=key, digest_size=16).digest()
