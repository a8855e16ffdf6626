"""Steers a real game to chosen positions, whatever the bot in it plays.

Every move that is shown as the bot's is its own, and it keeps the dice that it was shown. But the
other hands are secret until a call, so they are only settled then. The partners make bids that
could go either way, and at the call their dice are turned so that the right seat loses.
"""

from collections.abc import Callable
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from arena.perudo.bidding import bids_in, count_face, count_held
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Bid, Calza, Dudo, Move
from arena.perudo.rules import ACE, FACES, Rules
from arena.referee.loop import Player

# How many dice each seat has, counted round the table from the bot, which comes first.
Counts = tuple[int, ...]
_FEW_DICE = 3
_LONG_ROUND = 4  # of the bot's answers


class Route(Struct, frozen=True):
    """The counts that a game is to pass through: first `via`, and then `goals`, which matter.

    From one to the next, the seats lose their dice in order of play, the bot last. So the seat
    before the bot opens if the bot loses none, and otherwise the bot does.
    """

    via: tuple[Counts, ...]
    goals: tuple[Counts, ...]
    bot_opens: bool = False  # the first round
    lively: bool = False  # The bidding goes round the table even while there are many dice.
    cornering: bool = False  # The partners leave the bot no raise.


class Sparring(Player):
    """Plays every seat but the bot's, for one game along a route.

    A bot can spoil a route, mostly by a bid that its own hand makes impossible. So a second try
    has a `lucky_face`: it is dealt aces, which make any bid possible, or in palifico that face.
    """

    def __init__(
        self, rules: Rules, route: Route, seat: int, number: int, lucky_face: int | None = None
    ) -> None:
        self._route = route
        self._seat = seat
        self._lucky_face = lucky_face
        self._stops = (*route.via, *route.goals)
        self._players = len(self._stops[0])
        key = f"trial {self._players} {seat} {number}".encode()
        self._random = Random(key)
        opener = seat if route.bot_opens else (seat + 1) % self._players
        self.game = Game(rules, self._players, _Deal(key, opener), number)
        self.last_face = ACE  # of the bot's bids
        self._called_calza = False  # Asking such a bot for more calls could go on in a circle.

    @property
    def reached_goals(self) -> bool:
        """Say whether every goal came about, whichever partners held the dice."""
        seat = self._seat
        dealt = (past.hands[seat:] + past.hands[:seat] for past in self.game.rounds)
        seen = {_shape(tuple(map(len, hands))) for hands in dealt}
        return seen.issuperset(map(_shape, self._route.goals))

    def bots_move(self, ask: Callable[[Game], Move]) -> Move:
        """Get the bot's move from `ask`, and settle the hidden dice if it is a call."""
        game = self.game
        self._deal_luck()
        move = ask(game)
        if isinstance(move, Bid):
            self.last_face = move.face
        elif game.bids:
            self._called_calza |= isinstance(move, Calza)
            self._settle(move)
        return move

    def move(self, game: Game) -> Move:
        self._deal_luck()
        say = "Trust me." if game.rules.table_talk else None
        if game.legal and self._corners():
            return replace(bids_in(game.rules, game.palifico, game.legal)[-1], say=say)
        raises = self._open_raises()
        if not game.legal or (self._call_would_serve() and not (raises and self._wants_answer())):
            # So that the bot sees a right calza, in the first round, and then a wrong one.
            early = "calza" in game.calls and game.round < 2 and self._next_loser() == game.seat
            return self._settle(Calza() if early else Dudo())
        raises = raises or [Bid(span.min, span.face) for span in game.legal]
        lowest = min(bid.quantity for bid in raises)
        choice = self._random.choice([bid for bid in raises if bid.quantity == lowest])
        if self._is_wary():
            choice = raises[-1]  # From the highest face, the highest bid is one raise away.
        return replace(choice, say=say)

    def _deal_luck(self) -> None:
        game, seat = self.game, self._seat
        if self._lucky_face and not game.bids and self._next_loser() != seat:
            hand = (self._lucky_face if game.palifico else ACE,) * game.dice_counts[seat]
            game.hands = (*game.hands[:seat], hand, *game.hands[seat + 1 :])

    def _due(self, seat: int) -> tuple[int, int, int]:
        """Rank a seat by how soon the route has it lose a die. After it, the poorest goes first."""
        dice, place = self.game.dice_counts[seat], (seat - self._seat) % self._players
        order = place or self._players
        for step, stop in enumerate(self._stops):
            if dice > stop[place]:
                return step, 0, order
        return len(self._stops), dice, order

    def _next_loser(self) -> int:
        return min((seat for seat, dice in enumerate(self.game.dice_counts) if dice), key=self._due)

    def _before_bot(self) -> int:
        seats = ((self._seat - back) % self._players for back in range(1, self._players))
        return next(seat for seat in seats if self.game.dice_counts[seat])

    def _possible(self, face: int) -> range:
        """Give the numbers of dice that might count as `face`, for all that the bot knows."""
        game, hand = self.game, self.game.hands[self._seat]
        held = count_held(hand, face, game.palifico)
        return range(held, held + game.total_dice - len(hand) + 1)

    def _open_raises(self) -> list[Bid]:
        """List for each face the lowest raise that could still prove true or false."""
        raises = []
        for span in self.game.legal:
            possible = self._possible(span.face)
            quantity = max(span.min, possible[0] + 1, self.game.total_dice // 5)
            if quantity <= min(span.max, possible[-1]):
                raises.append(Bid(quantity, span.face))
        return raises

    def _corners(self) -> bool:
        """Say whether to make the highest bid, which the bot can only call."""
        game = self.game
        needed = self._is_wary() or (self._lucky_face and game.palifico)  # Aces are not wild.
        if self._called_calza or not (self._route.cornering or needed):
            return False
        return game.seat == self._next_loser() == self._before_bot()

    def _is_wary(self) -> bool:
        """Say whether to keep the round short, lest a third seat be left with no raise."""
        return bool(self._lucky_face) and sum(map(bool, self.game.dice_counts)) > 2

    def _call_would_serve(self) -> bool:
        """Say whether a dudo now can cost the right seat a die."""
        if not self.game.bids:
            return False
        bid, loser = self.game.bids[-1], self._next_loser()
        possible = self._possible(bid.face)
        if loser == self.game.seat:
            return bid.quantity <= possible[-1]
        return loser == bid.seat and bid.quantity > possible[0]

    def _wants_answer(self) -> bool:
        """Say whether the bidding should come round to the bot before the round ends."""
        game = self.game
        if self._called_calza or self._is_wary() or not game.dice_counts[self._seat]:
            return False
        answers = sum(bid.seat == self._seat for bid in game.bids[1:])
        if self._route.lively and game.round == 0 and game.rules.dice > 1:
            return answers < _LONG_ROUND
        # The bot may answer with a call, so the die must be its own or the last bidder's to lose.
        if answers or self._next_loser() not in (self._seat, self._before_bot()):
            return False
        return self._route.lively or max(game.dice_counts) <= _FEW_DICE

    def _settle(self, call: Dudo | Calza) -> Move:
        """Turn as few hidden dice as make this call end as the route has it, if any do."""
        game, bid = self.game, self.game.bids[-1]
        possible = self._possible(bid.face)
        if isinstance(call, Calza):
            exact = game.round == 0 or game.seat != self._next_loser()
            serving = [count for count in possible if (count == bid.quantity) == exact]
        else:
            holds = self._due(game.seat) < self._due(bid.seat)
            serving = [count for count in possible if (count >= bid.quantity) == holds]
        found = count_face(game.hands, bid.face, game.palifico)
        short = min((count - found for count in serving), key=abs, default=0)
        counting = (bid.face,) if game.palifico else (bid.face, ACE)
        blanks = [face for face in FACES if face not in counting]
        hands = list(map(list, game.hands))
        for hand in hands[: self._seat] + hands[self._seat + 1 :]:
            for at, die in enumerate(hand):
                if short > 0 and die not in counting:
                    hand[at], short = bid.face, short - 1
                elif short < 0 and die in counting:
                    hand[at], short = self._random.choice(blanks), short + 1
        game.hands = tuple(map(tuple, hands))
        return call


def _shape(counts: Counts) -> Counts:
    return (counts[0], *sorted(counts[1:]))


class _Deal(KeyedDeal):
    def __init__(self, key: bytes, opener: int) -> None:
        super().__init__(key)
        self._opener = opener

    def opener(self, players: int) -> int:
        return self._opener
