"""One game, played to be watched. People may take seats."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Protocol

from arena import seeds
from arena.errors import UsageError
from arena.perudo import words
from arena.perudo.bidding import chance
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Bid, Move, Round
from arena.protocol import greeting
from arena.records import GameRecord, SeatReport, record_of_play
from arena.referee.loop import Player, play_game
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner
from arena.referee.seats import seatable
from arena.settings.model import Settings
from arena.workbench.contender import Finder

HUMAN = "human"


class Terminal(Protocol):
    def ask(self, game: Game) -> str:
        """Show the seat on turn its dice, and return what is typed."""

    def correct(self, slip: str) -> None: ...

    def watch(self, game: Game, finished: Round | None) -> None:
        """Show the game at its start and after each move, with any round that the move ended."""


class SingleGame:
    """Seats the bots that these words mean, and at most one person, whose word is `HUMAN`."""

    def __init__(
        self, wanted: Sequence[str], settings: Settings, finder: Finder, params: Mapping[str, float]
    ) -> None:
        if wanted.count(HUMAN) > 1:
            raise UsageError("Two people at one terminal would see each other's dice", "seat one.")
        bot_words = {seat: word for seat, word in enumerate(wanted) if word != HUMAN}
        found = finder.find_all(list(bot_words.values()), params)
        self._bots = dict(zip(bot_words, found, strict=True))
        self._seated = [
            (one.name, one.version) if (one := self._bots.get(seat)) else (HUMAN, 0)
            for seat in range(len(wanted))
        ]
        self._settings = settings
        self.names = [name for name, _ in self._seated]
        self.person = wanted.index(HUMAN) if HUMAN in wanted else None
        self.seed = settings.seed or seeds.new_seed()

    def play(self, sandboxed: bool, terminal: Terminal) -> tuple[GameRecord, dict[int, SeatReport]]:
        """Play the game, and return its record and each bot's report by seat."""
        rules, limits, seats = self._settings.game_rules, self._settings.limits, len(self.names)
        game = Game(rules, seatable(seats, rules), KeyedDeal(seeds.deal_key(self.seed, 1, 0)))
        bots: dict[int, BotPlayer] = {}
        with BotRunner(limits, sandboxed) as runner, contextlib.ExitStack() as cleanup:
            for seat, one in self._bots.items():
                runner.install(one.bot.program, one.bot.archive)
                hello = greeting(rules, seat, seats, move_seconds=limits.move_seconds)
                bots[seat] = BotPlayer(one.name, one.bot.program, runner, hello)
                cleanup.callback(bots[seat].close)
            players = [bots.get(seat) or _Person(terminal) for seat in range(seats)]
            terminal.watch(game, None)
            play_game(game, players, lambda finished: terminal.watch(game, finished))
            reports = {seat: bot.close() for seat, bot in bots.items()}
        deal = seeds.deal_name(1, 0)
        record = record_of_play(
            game, self._seated, limits.move_seconds, deal, bank_seconds=limits.bank_seconds
        )
        return record, reports


def shown_chance(game: Game, person: int | None) -> float:
    """Work out the chance of the last bid, from a hand that whoever is watching may know."""
    bid = game.bids[-1]
    # Odds from the bidder's hand would give that hand away to a person who is still playing.
    hand = (person is not None and game.hands[person]) or game.hands[bid.seat]
    return chance(bid.quantity, bid.face, hand, game.total_dice, game.palifico)


class _Person(Player):
    def __init__(self, terminal: Terminal) -> None:
        self._ask = terminal.ask
        self._correct = terminal.correct

    def move(self, game: Game) -> Move:
        while True:
            move = words.move(self._ask(game))
            if move is None:
                self._correct(
                    'Type a bid such as "3 4" or "three fours", or a call such as "dudo".'
                )
                continue
            try:
                game.copy().play(move)
            except IllegalMoveError as error:
                cornered = isinstance(move, Bid) and not game.legal
                self._correct(
                    "No raise is left, so you have to call." if cornered else f"You {error}"
                )
            else:
                return move
