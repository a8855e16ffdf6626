"""Unpacks one bot's matches into arrays, with a row for each move that anyone made in them."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.analysis.collusion.matches import BID, PackedMatch
from arena.perudo.bidding import chances, legal_ranges
from arena.perudo.rules import ACE, FACES, Rules

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

_SLOTS = len(FACES) + 1  # so that a face is its own index
_FIRST_GUESS_MOVES = 10  # A habit starts from a guess, which weighs as much as this many moves.


class Moves:
    """Holds the moves of the games in which one bot sat. That bot is called the giver.

    A method takes `rows`, the numbers of some moves, and gives a value for each. Bots are known
    by their positions in `bots`. A face of 0 stands for none, as in a call.
    """

    def __init__(self, giver: int, matches: Sequence[PackedMatch], rules: Rules) -> None:
        self.giver = giver
        self.bots = sorted({bot for match in matches for bot in match.seating})
        self._rules = rules
        self._read_rounds(matches)
        moves = _joined(match.moves for match in matches).reshape(-1, 4)
        self.kind: Ints = moves[:, 0].astype(np.int16)
        self.seat: Ints = moves[:, 1].astype(np.int16)
        self.quantity: Ints = moves[:, 2].astype(np.int16)
        self.face: Ints = moves[:, 3].astype(np.int16)
        # A round ends in a call, so the move after one opens, and faces no bid.
        self.opens: Bools = np.roll(self.kind != BID, 1)
        self.faced_quantity: Ints = np.roll(self.quantity, 1)
        self.faced_face: Ints = np.roll(self.face, 1)
        self._round: Ints = np.cumsum(self.opens) - 1
        self._first: Ints = np.flatnonzero(self.opens)
        self.own: Bools = self._seated[self._round, self.seat] == self.bots.index(giver)

    def _read_rounds(self, matches: Sequence[PackedMatch]) -> None:
        widest = max(len(match.seating) for match in matches)
        position = {bot: at for at, bot in enumerate(self.bots)}
        tables = [[*map(position.get, one.seating), *[-1] * widest][:widest] for one in matches]
        lengths = [length for match in matches for length in match.lengths]
        # These are by round, and some then by seat and by face.
        self._game: Ints = np.repeat([game for match in matches for game in match.games], lengths)
        self._number: Ints = np.arange(sum(lengths)) - np.repeat(
            np.cumsum(lengths) - lengths, lengths
        )
        self._match: Ints = np.repeat(
            np.arange(len(matches)), [len(one.palifico) for one in matches]
        )
        self._palifico: Bools = _joined(match.palifico for match in matches).astype(bool)
        self._seated: Ints = np.array(tables)[self._match]
        self._sizes: Ints = np.zeros(self._seated.shape, np.int16)
        self._sizes[self._seated >= 0] = _joined(match.sizes for match in matches)
        slots = np.repeat(np.arange(self._sizes.size) * _SLOTS, self._sizes.ravel())
        slots += _joined(match.dice for match in matches)
        shown = np.bincount(slots, minlength=self._sizes.size * _SLOTS)
        self._held: Ints = shown.astype(np.int16).reshape(-1, widest, _SLOTS)
        self._held[:, :, ACE + 1 :] += self._held[:, :, [ACE]] * ~self._palifico[:, None, None]
        self._counts: Ints = self._held.sum(axis=1)
        self._totals: Ints = self._sizes.sum(axis=1)
        self._players: Ints = (self._sizes > 0).sum(axis=1)

    def match(self, rows: Ints) -> Ints:
        return self._match[self._round[rows]]

    def game(self, rows: Ints) -> Ints:
        """Give the id of each move's game."""
        return self._game[self._round[rows]]

    def round(self, rows: Ints) -> Ints:
        """Give the number of each move's round within its game, from 0."""
        return self._number[self._round[rows]]

    def opening(self, rows: Ints) -> Ints:
        """Give the row of the first move in each move's round."""
        return self._first[self._round[rows]]

    def total_dice(self, rows: Ints) -> Ints:
        return self._totals[self._round[rows]]

    def palifico(self, rows: Ints) -> Bools:
        return self._palifico[self._round[rows]]

    def is_ending(self, rows: Ints) -> Bools:
        """Say whether only two players were left."""
        return np.equal(self._players[self._round[rows]], 2)

    def bot(self, rows: Ints, seat: Ints) -> Ints:
        return self._seated[self._round[rows], seat]

    def dice(self, rows: Ints, seat: Ints) -> Ints:
        return self._sizes[self._round[rows], seat]

    def held(self, rows: Ints, seat: Ints, face: Ints) -> Ints:
        """Count a seat's dice that stand for a face."""
        return self._held[self._round[rows], seat, face]

    def share(self, rows: Ints, face: Ints) -> Floats:
        """Give the chance that one die stands for a face."""
        return np.where(self._is_wild(rows, face), 2 / len(FACES), 1 / len(FACES))

    def holds(self, rows: Ints, quantity: Ints, face: Ints) -> Bools:
        """Say whether a bid was true."""
        return self._counts[self._round[rows], face] >= quantity

    def odds(self, rows: Ints, quantity: Ints, face: Ints) -> Floats:
        """Give the chance that a bid holds, going by the mover's dice alone."""
        table, seat = _chances(int(self._totals.max())), self.seat[rows]
        needed: Ints = np.clip(quantity - self.held(rows, seat, face), 0, table.shape[2] - 1)
        hidden: Ints = self.total_dice(rows) - self.dice(rows, seat)
        wild: Ints = self._is_wild(rows, face).astype(int)
        return table[wild, hidden, needed]

    def odds_of_raises(self, rows: Ints) -> Floats:
        """Give the odds of the lowest raise, by face and then by move. With none they are 0."""
        facts = (
            *(self.total_dice(rows), self.palifico(rows)),
            *(self.faced_quantity[rows], self.faced_face[rows]),
        )
        position = groups(*facts)
        example = np.zeros(position.max(initial=-1) + 1, int)
        example[position] = np.arange(len(rows))
        lowest = np.full((_SLOTS, len(example)), self._totals.max() + 1)
        for at, fact in enumerate(zip(*(one[example].tolist() for one in facts), strict=True)):
            for span in legal_ranges(self._rules, *fact):
                lowest[span.face, at] = span.min
        odds = np.zeros((_SLOTS, len(rows)))
        for face in FACES:
            odds[face] = self.odds(rows, lowest[face, position], np.full(len(rows), face))
        return odds

    def next_seat(self, rows: Ints) -> Ints:
        """Give the seat whose turn would follow each move, if that were a bid."""
        width = self._sizes.shape[1]
        seat: Ints = (self.seat[rows] + 1) % width
        while (out := self.dice(rows, seat) == 0).any():
            seat = (seat + out) % width
        return seat

    def other_seats(self, rows: Ints) -> tuple[Ints, Ints]:
        """Pair each position in `rows` with each seat that still has dice, but for the mover's."""
        at, seat = np.nonzero(self._sizes[self._round[rows]])
        other = seat != self.seat[rows[at]]
        return at[other], seat[other]

    def habit(self, seen: Ints, values: Floats, guess: float, rows: Ints, seat: Ints) -> Floats:
        """Average the values of a seat's `seen` moves, over the match's rounds before each row's.

        That is what a bot could have learned of the seat by then.
        """
        slots = self._round[seen] * self._sizes.shape[1] + self.seat[seen]
        now, start = self._round[rows], np.searchsorted(self._match, self.match(rows))

        def so_far(weights: Floats | None) -> Floats:
            each = np.bincount(slots, weights, self._sizes.size).reshape(self._sizes.shape)
            before: Floats = (np.cumsum(each, axis=0) - each).astype(float)
            return before[now, seat] - before[start, seat]

        return (so_far(values) + guess * _FIRST_GUESS_MOVES) / (so_far(None) + _FIRST_GUESS_MOVES)

    def _is_wild(self, rows: Ints, face: Ints) -> Bools:
        return np.not_equal(face, ACE) & ~self.palifico(rows)


class Earlier:
    """Looks up the marked moves that came before a move in its round, by seat, face or both."""

    def __init__(self, moves: Moves, marked: Bools, seat: Ints | int, face: Ints | int) -> None:
        self._moves = moves
        self._size = len(marked)
        keys = self._start(seat, face) + np.arange(self._size)
        self._keys = np.concatenate([[-1], np.sort(keys[marked])])

    def find(self, rows: Ints, seat: Ints | int, face: Ints | int) -> tuple[Ints, Ints]:
        """Count them, and give the row of the last. That row means nothing if there are none."""
        start = self._start(seat, face)
        low = np.searchsorted(self._keys, start + self._moves.opening(rows))
        high = np.searchsorted(self._keys, start + rows)
        return high - low, self._keys[high - 1] % self._size

    def _start(self, seat: Ints | int, face: Ints | int) -> Ints:
        return (np.asarray(seat, np.int64) * _SLOTS + face) * self._size


def groups(*facts: Ints | Floats | Bools) -> Ints:
    """Number the rows from 0, so that those whose facts all round alike have the same number."""
    key = np.zeros(len(facts[0]), np.int64)
    for fact in facts:
        whole = (np.rint(fact) if fact.dtype.kind == "f" else fact).astype(np.int64)
        whole -= whole.min(initial=0)
        key = key * (whole.max(initial=0) + 1) + whole
    if key.max(initial=0) > 20 * len(key):  # Sorting is then the quicker way.
        return np.unique(key, return_inverse=True)[1]
    return (np.cumsum(np.bincount(key) > 0) - 1)[key]


def _joined(parts: Iterable[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(parts), np.uint8)


@cache
def _chances(most_dice: int) -> Floats:
    """Tabulate chances by whether aces are wild, the hidden dice, and how many must count."""
    table = np.zeros((2, most_dice + 1, most_dice + 2))
    for wild in (False, True):
        for hidden in range(most_dice + 1):
            table[int(wild), hidden, : hidden + 1] = chances(0, hidden, wild)
    return table
