"""All that a tournament's seed decides. Stored games are verified by it: it must never change."""

import hashlib
import secrets
from collections.abc import Sequence
from random import Random

import msgspec

from arena.formats.round_robin import PlannedMatch
from arena.perudo.deal import derive
from arena.perudo.rules import Rules
from arena.programs.submission import Submission
from arena.referee.match import Match
from arena.store.bots import Version
from arena.store.matches import StoredMatch
from arena.store.tournaments import Tournament

# A bot can test guesses at the seed against its own dice.
SAFE_LENGTH = 20


def new_seed() -> str:
    return secrets.token_hex(16)


def seed_hash(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def schedule_random(seed: str, after_deal_set: int = 0) -> Random:
    label = f"schedule after {after_deal_set}" if after_deal_set else "schedule"
    return Random(derive(seed.encode(), label))


def deal_name(deal_set: int, game: int) -> str:
    return f"{deal_set}-{game}"


def deal_key(seed: str, deal_set: int, game: int) -> bytes:
    return derive(seed.encode(), f"deal {deal_name(deal_set, game)}")


def match_for(
    seed: str,
    rules: Rules,
    match: PlannedMatch | StoredMatch,
    seated: Sequence[Version | Submission],
) -> Match:
    return Match(
        match.number,
        rules,
        tuple(bot.name for bot in seated),
        tuple(bot.program for bot in seated),
        tuple(deal_key(seed, match.deal_set, game) for game in range(match.games)),
    )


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
