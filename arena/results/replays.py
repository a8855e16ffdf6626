"""A game as the replay viewer takes it."""

from collections.abc import Sequence

from msgspec import Struct

from arena.analysis.replay import ShownRound, shown_rounds
from arena.analysis.review import REMEMBERED_GAMES
from arena.analysis.review.caveats import caveats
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
    caveats: list[str]  # on its marks


def replay_of(history: History, game: int) -> Replay:
    return replay_from(history.match_up_to(game, REMEMBERED_GAMES), history.origin_of(game))


def replay_from(match: Sequence[GameRecord], origin: Origin) -> Replay:
    """Prepare the last of these games, which comes after earlier ones of its match."""
    *earlier, record = match
    return Replay(
        *(record.id, record.tournament, describe_rules(record.rules)),
        bots=record.bots,
        versions=record.versions,
        places=record.places,
        rounds=shown_rounds(record, earlier),
        competition=origin,
        caveats=caveats(record.rules, len(record.bots)),
    )
