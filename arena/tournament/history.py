"""Looking up what was played: whole games, lists of games, and one bot's faults and output."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from arena.analysis.style import Stats, study
from arena.errors import ArenaError
from arena.records import GameRecord, unpack_play
from arena.store import bots, games, tournaments
from arena.store.bots import Version
from arena.store.database import Transaction
from arena.store.games import StoredFault, StoredGame, Usage
from arena.store.tournaments import Tournament
from arena.store.values import DamagedError
from arena.tournament.seeds import deal_name

RECENT_GAMES = 400


class BotLog(Struct, frozen=True):
    tournament: int
    bot: Version
    usage: Usage
    fault_counts: dict[str, int]
    faults: list[StoredFault]
    output: list[tuple[int, str]]  # by match


def game(tx: Transaction, game_id: int) -> GameRecord:
    stored = games.get(tx, game_id)
    return record_of(
        stored, tournaments.get(tx, stored.tournament), field_of(tx, stored.tournament)
    )


def match_up_to(tx: Transaction, game_id: int) -> list[GameRecord]:
    """That game, after the earlier ones of its match."""
    wanted = games.get(tx, game_id)
    return list(records(tx, wanted.tournament, match=wanted.match))[: wanted.number + 1]


def records(
    tx: Transaction,
    number: int | None,
    bot: str | None = None,
    match: int | None = None,
    with_faults: bool = False,
    won: bool | None = None,
) -> Iterator[GameRecord]:
    """In schedule order, from that tournament or the latest. `won` goes with `bot`."""
    tournament, entrant = locate(tx, bot, number) if bot else (tournaments.get(tx, number), None)
    field = field_of(tx, tournament.id)
    for stored in games.in_order(tx, tournament.id, match, entrant, with_faults):
        if won is None or won == (stored.winner == entrant):
            yield record_of(stored, tournament, field)


def bot_log(
    tx: Transaction, name: str, number: int | None, match: int | None, limit: int | None
) -> BotLog:
    tournament, entrant = locate(tx, name, number)
    return BotLog(
        tournament.id,
        field_of(tx, tournament.id)[entrant],
        games.usage_of(tx, tournament.id, entrant),
        games.fault_counts(tx, tournament.id, entrant),
        games.faults_of(tx, tournament.id, entrant, limit, match),
        list(games.logs_of(tx, tournament.id, entrant, limit, match)),
    )


def stats(tx: Transaction, tournament: Tournament, entrant: int) -> Stats:
    """From that tournament. One batch of the ladder is too little, so then from recent games."""
    field = field_of(tx, tournament.id)
    if tournaments.is_batch(tx, tournament.id) and (recent := recent_stats(tx, field[entrant])):
        return recent
    stored = games.in_order(tx, tournament.id, entrant=entrant)
    found = study(field[entrant].name, (record_of(one, tournament, field) for one in stored))
    found.bot.move_seconds, found.field.move_seconds = games.move_times(tx, tournament.id, entrant)
    return found


def recent_stats(tx: Transaction, bot: Version) -> Stats | None:
    """From the version's latest games, wherever they were played."""
    latest = list(islice(newest_first(tx, bot.name, version=bot.number), RECENT_GAMES))
    if not latest:
        return None
    records = (record_of(game, where, field) for where, field, _, game in latest)
    found = study(bot.name, records)
    tournament, _, entrant, _ = latest[0]
    found.bot.move_seconds, found.field.move_seconds = games.move_times(tx, tournament.id, entrant)
    return found


def newest_first(
    tx: Transaction,
    name: str,
    before: int | None = None,
    with_faults: bool = False,
    version: int | None = None,
) -> Iterator[tuple[Tournament, list[Version], int, StoredGame]]:
    start = games.get(tx, before) if before else None
    for number, entrant in tournaments.entries_of(tx, name, version, with_faults):
        if start and number > start.tournament:
            continue
        tournament, field = tournaments.get(tx, number), field_of(tx, number)
        after = start if start and start.tournament == number else None
        for game in games.in_order(tx, number, None, entrant, with_faults, True, after):
            yield tournament, field, entrant, game


def locate(
    tx: Transaction, name: str, number: int | None, version: int | None = None
) -> tuple[Tournament, int]:
    """That tournament, or the latest that the bot entered, and the bot's number in it."""
    name = bots.find(tx, name).current.name
    for tournament in reversed(tournaments.entered_by(tx, name, number)):
        for at, bot in enumerate(field_of(tx, tournament.id)):
            if bot.name == name and version in (None, bot.number):
                return tournament, at
    raise ArenaError(f"Version {version} of {name} has no such games", "see `arena tournaments`.")


def record_of(stored: StoredGame, tournament: Tournament, field: Sequence[Version]) -> GameRecord:
    try:
        seeds, rounds = unpack_play(stored.play)
        seated = [field[entrant] for entrant in stored.seating]
    except (ValueError, IndexError):
        raise DamagedError(f"Game {stored.id}") from None
    return GameRecord(
        id=stored.id,
        tournament=tournament.id,
        match=stored.match,
        game=stored.number,
        match_games=stored.match_games,
        deal=deal_name(stored.deal_set, stored.number),
        move_seconds=tournament.setup.limits.move_seconds,
        rules=tournament.setup.rules,
        bots=tuple(bot.name for bot in seated),
        versions=tuple(bot.number for bot in seated),
        seeds=seeds,
        rounds=rounds,
        places=stored.places,
    )


def field_of(tx: Transaction, number: int) -> list[Version]:
    return [entrant.version for entrant in tournaments.entrants_of(tx, number)]
