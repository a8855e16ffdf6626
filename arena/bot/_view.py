"""What a Python bot sees."""

from functools import lru_cache
from math import ceil
from typing import Any

from arena.bot._history import History, as_rounds
from arena.perudo.bidding import bids_in, chances
from arena.perudo.moves import Bid, Hand, PlacedBid, Range, Round
from arena.perudo.rules import ACE, FACES, Rules
from arena.protocol import Hello, Turn


class View:
    """All that one seat knows at one decision. It is read-only."""

    __slots__ = ("_chances", "_finished", "_hello", "_history", "_past", "_rounds", "_turn")

    def __init__(self, hello: Hello, turn: Turn[Any], history: History) -> None:
        """Make a turn's view, and add its rounds to `history`. Only the arena calls this."""
        self._hello = hello
        self._turn = turn
        self._history = history
        self._rounds = history.add(turn.finished)
        self._past: tuple[Round, ...] | None = None
        self._finished: tuple[Round, ...] | None = None
        self._chances: dict[int, tuple[float, ...]] | None = None

    def __repr__(self) -> str:
        where = f"seat={self.seat}, round={self.round}, dice={self.dice}"
        bid = self.bid and tuple(self.bid)
        palifico = ", palifico=True" * self.palifico
        return f"View({where}, dice_counts={self.dice_counts}, bid={bid}{palifico})"

    def chance(self, bid: Bid | PlacedBid | tuple[int, int]) -> float:
        """Give the exact probability that `bid` holds, given only your own dice."""
        quantity, face = bid if isinstance(bid, (tuple, list)) else (bid.quantity, bid.face)
        if self._chances is None:
            turn = self._turn
            self._chances = _chances_by_face(turn.dice, sum(turn.dice_counts), turn.palifico)
        try:
            by_quantity = self._chances[face]
            return by_quantity[quantity] if quantity > 0 else 1.0
        except IndexError:
            return 0.0
        except KeyError:
            raise ValueError(f"Faces run from 1 to 6, so {face!r} cannot be bid.") from None
        except TypeError:
            return self.chance((ceil(quantity), face))

    @property
    def bid(self) -> PlacedBid | None:
        """The last bid, or `None` if you open."""
        bids = self._turn.bids
        return bids[-1] if bids else None

    @property
    def legal_bids(self) -> tuple[Bid, ...]:
        """Every bid that you may make, lowest first. Empty when you must call."""
        return bids_in(self._hello.rules, self._turn.palifico, self._turn.legal)

    @property
    def total_dice(self) -> int:
        """How many dice are in play, yours included."""
        return sum(self._turn.dice_counts)

    @property
    def history(self) -> tuple[Round, ...]:
        """Every finished round of the match, oldest first."""
        if self._past is None:
            self._past = self._history.first(self._rounds)
        return self._past

    @property
    def protocol(self) -> int:
        """The version of the wire protocol."""
        return self._hello.protocol

    @property
    def seat(self) -> int:
        """Your seat, from 0."""
        return self._hello.seat

    @property
    def players(self) -> int:
        """How many seats the table has, counting players who are out."""
        return self._hello.players

    @property
    def games(self) -> int:
        """How many games the match has."""
        return self._hello.games

    @property
    def move_seconds(self) -> float:
        """The time that you have for each move."""
        return self._hello.move_seconds

    @property
    def bank_seconds(self) -> float:
        """What is left of this game's time bank, which a move may take beyond `move_seconds`."""
        return self._turn.bank_seconds

    @property
    def rules(self) -> Rules:
        """The options in force."""
        return self._hello.rules

    @property
    def id(self) -> int:
        """The number of this turn on the wire."""
        return self._turn.id

    @property
    def game(self) -> int:
        """The game's number in the match, from 0."""
        return self._turn.game

    @property
    def round(self) -> int:
        """The round's number in the game, from 0."""
        return self._turn.round

    @property
    def seed(self) -> int:
        """A seed for your own randomness, constant for one game."""
        return self._turn.seed

    @property
    def dice(self) -> Hand:
        """Your dice."""
        return self._turn.dice

    @property
    def dice_counts(self) -> tuple[int, ...]:
        """How many dice each seat has."""
        return self._turn.dice_counts

    @property
    def palifico(self) -> bool:
        """Whether this is a palifico round, in which aces are not wild."""
        return self._turn.palifico

    @property
    def bids(self) -> tuple[PlacedBid, ...]:
        """This round's bids, oldest first."""
        return self._turn.bids

    @property
    def legal(self) -> tuple[Range, ...]:
        """For each face that can be bid, the legal quantities."""
        return self._turn.legal

    @property
    def calls(self) -> tuple[str, ...]:
        """The legal calls, of `dudo` and `calza`."""
        return self._turn.calls

    @property
    def finished(self) -> tuple[Round, ...]:
        """The rounds that ended since your last turn."""
        if self._finished is None:
            self._finished = tuple(as_rounds(self._turn.finished))
        return self._finished


@lru_cache(maxsize=16)
def _chances_by_face(dice: Hand, total_dice: int, palifico: bool) -> dict[int, tuple[float, ...]]:
    hidden = total_dice - len(dice)
    aces = dice.count(ACE)
    return {
        face: chances(dice.count(face), hidden, False)
        if palifico or face == ACE
        else chances(dice.count(face) + aces, hidden, True)
        for face in FACES
    }
