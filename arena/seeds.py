"""All that a seed decides. Stored games are verified by it, so none of this may change."""

import hashlib
import secrets
from collections.abc import Iterable
from random import Random

from arena.perudo.deal import derive

# A bot can test guesses at the seed against its own dice.
SAFE_LENGTH = 20


def new_seed() -> str:
    return secrets.token_hex(16)


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def seed_of_deal_set(secret: str, deal_set: int) -> str:
    """Derive a seed that gives away neither the secret nor any other deal set's seed."""
    return derive(secret.encode(), f"seed {deal_set}")[:16].hex()


def schedule_random(seed: str, after_deal_set: int = 0) -> Random:
    label = f"schedule after {after_deal_set}" if after_deal_set else "schedule"
    return Random(derive(seed.encode(), label))


def lots(seed: str, entrants: Iterable[int]) -> dict[int, bytes]:
    """Draw a lot for each entrant, to part those who are level."""
    return {entrant: derive(seed.encode(), f"lot {entrant}") for entrant in entrants}


def deal_name(deal_set: int, game: int) -> str:
    return f"{deal_set}-{game}"


def deal_key(seed: str, deal_set: int, game: int) -> bytes:
    return derive(seed.encode(), f"deal {deal_name(deal_set, game)}")
