"""A game as the replay viewer takes it."""

from msgspec import Struct

from arena.analysis.replay import ShownRound, shown_rounds
from arena.perudo.options import describe_rules
from arena.records import GameRecord
from arena.results.history import History
from arena.store.competitions import Origin


class Replay(Struct, frozen=True):
    """A game with its odds and verdicts. Its fields are public."""

    id: int
    tournament: int
    rules: str
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    places: tuple[int, ...]
    rounds: list[ShownRound]
    competition: Origin


def replay_of(history: History, game: int) -> Replay:
    return replay_from(history.game(game), history.origin_of(game))


def replay_from(record: GameRecord, origin: Origin) -> Replay:
    return Replay(
        *(record.id, record.tournament, describe_rules(record.rules)),
        bots=record.bots,
        versions=record.versions,
        places=record.places,
        rounds=shown_rounds(record),
        competition=origin,
    )
