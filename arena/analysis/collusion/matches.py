"""Keeps the matches to be examined in a few bytes a move, and no more of them than are of use."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, combinations

from msgspec import Struct

from arena.perudo.moves import Round

BID, DUDO, CALZA, FORFEIT = range(4)
_KINDS = {"dudo": DUDO, "calza": CALZA, "forfeit": FORFEIT}

# More games than this would only show up differences that are too small to matter.
GAMES_A_PAIR = 1000
MOST_MOVES = 16_000_000  # which take about 100 MB


class PackedMatch(Struct, frozen=True, gc=False):
    seating: tuple[int, ...]
    games: tuple[int, ...]  # their ids
    winners: tuple[int, ...]  # by game
    lengths: tuple[int, ...]  # by game: its rounds
    palifico: bytes  # by round
    sizes: bytes  # by round and seat: the dice in that hand
    dice: bytes  # hand after hand
    moves: bytes  # four bytes each: kind, seat, quantity and face


class Sample:
    """Collects matches. Bots are known by number, and only pairs of `suspects` are judged."""

    def __init__(self, suspects: Collection[int]) -> None:
        self.suspects = frozenset(suspects)
        self.matches: dict[int, list[PackedMatch]] = {bot: [] for bot in sorted(suspects)}
        self.shared: Counter[tuple[int, int]] = Counter()  # games, by pair with the lower first
        self.games = 0
        self._moves = 0

    @property
    def full(self) -> bool:
        return self._moves >= MOST_MOVES

    @property
    def capped(self) -> bool:
        """Say whether some pair has all the games that are wanted of it."""
        return max(self.shared.values(), default=0) >= GAMES_A_PAIR

    def wants(self, seating: Sequence[int]) -> bool:
        """Say whether a match at this table would add to what is known of any pair."""
        return any(self.shared[pair] < GAMES_A_PAIR for pair in self._pairs(seating))

    def add(
        self, seating: tuple[int, ...], games: Iterable[tuple[int, Sequence[int], Sequence[Round]]]
    ) -> None:
        """Add a match, given each game's id, places and rounds."""
        ids, places, played = zip(*games, strict=True)
        rounds = list(chain.from_iterable(played))
        hands = [hand for one in rounds for hand in one.hands]
        moves: list[int] = []
        for one in rounds:
            for bid in one.bids:
                moves += (BID, bid.seat, bid.quantity, bid.face)
            moves += (_KINDS[one.end.type], one.end.seat, 0, 0)
        match = PackedMatch(
            seating=seating,
            games=ids,
            winners=tuple(seating[by_seat.index(1)] for by_seat in places),
            lengths=tuple(map(len, played)),
            palifico=bytes([one.palifico for one in rounds]),
            sizes=bytes(map(len, hands)),
            dice=bytes(chain.from_iterable(hands)),
            moves=bytes(moves),
        )
        for bot in self.suspects.intersection(seating):
            self.matches[bot].append(match)
        self.shared.update(dict.fromkeys(self._pairs(seating), len(ids)))
        self.games += len(ids)
        self._moves += len(moves) // 4

    def _pairs(self, seating: Sequence[int]) -> Iterable[tuple[int, int]]:
        return combinations(sorted(self.suspects.intersection(seating)), 2)
