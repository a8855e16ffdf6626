"""Measures how a bot plays, beside its opponents. The fields of these structs are public."""

import heapq
from collections.abc import Callable, Iterable

import msgspec
from msgspec import Struct

from arena.perudo.bidding import chance, count_held
from arena.perudo.moves import DudoEnd, ForfeitEnd, Round
from arena.records import GameRecord

_COSTLIEST = 3


class Rounds(Struct):
    played: int = 0
    lost: int = 0  # in which it lost a die


class Style(Struct):
    games: int = 0
    wins: int = 0
    forfeits: int = 0
    bids: int = 0
    bluffs: int = 0  # bids while holding no die that counts for them
    dudos: int = 0
    wrong_dudos: int = 0
    calzas: int = 0
    wrong_calzas: int = 0
    caught: int = 0  # bids that were doubted and did not hold
    by_dice: dict[int, Rounds] = {}
    palifico: Rounds = msgspec.field(default_factory=Rounds)
    move_seconds: float | None = None  # on average; files of games don't record it

    @property
    def dice_lost(self) -> int:
        return self.caught + self.wrong_dudos + self.wrong_calzas


class CostlyCall(Struct, frozen=True, order=True):
    """A wrong dudo. `cost` is the chance that the bid held, over the dice that the bot had."""

    cost: float
    game: int
    round: int
    quantity: int
    face: int
    chance: float
    dice: int


class Stats(Struct, frozen=True):
    name: str
    bot: Style
    field: Style
    costliest_calls: list[CostlyCall]

    def figures(self) -> list[tuple[str, str, str]]:
        """Give rows to show people: what is measured, the bot's figure and its opponents'."""
        rows: dict[str, Callable[[Style], str]] = {
            "games won": lambda s: _share(s.wins, s.games),
            "games forfeited": lambda s: _share(s.forfeits, s.games),
            "bids on a face that it lacks": lambda s: _share(s.bluffs, s.bids),
            "moves that are dudo": lambda s: _share(s.dudos, s.bids + s.dudos + s.calzas),
            "dudos that are right": lambda s: _share(s.dudos - s.wrong_dudos, s.dudos),
            "calzas that are right": lambda s: _share(s.calzas - s.wrong_calzas, s.calzas),
            "lost dice: caught bidding": lambda s: _share(s.caught, s.dice_lost),
            "lost dice: a wrong dudo": lambda s: _share(s.wrong_dudos, s.dice_lost),
            "lost dice: a wrong calza": lambda s: _share(s.wrong_calzas, s.calzas and s.dice_lost),
        }
        found = [(what, figure(self.bot), figure(self.field)) for what, figure in rows.items()]
        for dice in sorted(self.bot.by_dice, reverse=True):
            ours, theirs = (_lost(s.by_dice.get(dice, Rounds())) for s in (self.bot, self.field))
            found.append(
                (f"rounds lost with {dice} {'die' if dice == 1 else 'dice'}", ours, theirs)
            )
        found.append(
            ("rounds lost in palifico", _lost(self.bot.palifico), _lost(self.field.palifico))
        )
        found.append(("time for a move", _time(self.bot), _time(self.field)))
        return [row for row in found if row[1:] != ("-", "-")]


def study(name: str, games: Iterable[GameRecord]) -> Stats:
    """Count the habits of a bot and its opponents, skipping games that it did not play in."""
    bot, field = Style(), Style()
    calls: list[CostlyCall] = []
    for game in (game for game in games if name in game.bots):
        styles = [bot if seated == name else field for seated in game.bots]
        for style, place in zip(styles, game.places, strict=True):
            style.games += 1
            style.wins += place == 1
        for finished in game.rounds:
            _count(finished, styles)
            end = finished.end
            if isinstance(end, DudoEnd) and end.loser == end.seat and styles[end.seat] is bot:
                calls = heapq.nlargest(_COSTLIEST, [*calls, _costly(game.id, finished)])
    return Stats(name, bot, field, calls)


def _count(finished: Round, styles: list[Style]) -> None:
    hands, end = finished.hands, finished.end
    for bid in finished.bids:
        bidder = styles[bid.seat]
        bidder.bids += 1
        bidder.bluffs += not count_held(hands[bid.seat], bid.face, finished.palifico)
    caller = styles[end.seat]
    if isinstance(end, ForfeitEnd):
        caller.forfeits += 1
        return
    if isinstance(end, DudoEnd):
        caller.dudos += 1
        caller.wrong_dudos += end.loser == end.seat
        styles[finished.bids[-1].seat].caught += end.loser != end.seat
    else:
        caller.calzas += 1
        caller.wrong_calzas += end.loser is not None
    for seat, (style, hand) in enumerate(zip(styles, hands, strict=True)):
        if hand:
            with_dice = style.by_dice.setdefault(len(hand), Rounds())
            for rounds in (with_dice, style.palifico) if finished.palifico else (with_dice,):
                rounds.played += 1
                rounds.lost += end.loser == seat


def _costly(game: int, finished: Round) -> CostlyCall:
    bid, hand = finished.bids[-1], finished.hands[finished.end.seat]
    holds = chance(bid.quantity, bid.face, hand, sum(map(len, finished.hands)), finished.palifico)
    return CostlyCall(
        holds / len(hand), game, finished.round, bid.quantity, bid.face, holds, len(hand)
    )


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def _lost(rounds: Rounds) -> str:
    return _share(rounds.lost, rounds.played)


def _time(style: Style) -> str:
    return "-" if style.move_seconds is None else f"{1000 * style.move_seconds:.2f} ms"
