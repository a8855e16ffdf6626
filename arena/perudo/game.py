"""One game, from the roll to open until one player has dice.

Until the game is over, `seat` has dice and at least one legal move. A refused move changes
nothing.
"""

from arena.perudo import words
from arena.perudo.bidding import count_face, legal_ranges
from arena.perudo.deal import Deal
from arena.perudo.moves import (
    Bid,
    Calza,
    CalzaEnd,
    Dudo,
    DudoEnd,
    End,
    FaultKind,
    ForfeitEnd,
    Hand,
    Move,
    PlacedBid,
    Round,
)
from arena.perudo.rules import ACE, CALZA_ROUNDS, FACES, MAX_REMARK, Rules


class IllegalMoveError(Exception):
    """The rules forbid a move. The message completes a sentence after the player's name."""


class Game:
    def __init__(self, rules: Rules, players: int, deal: Deal, number: int = 0) -> None:
        if not 2 <= players <= rules.max_players:
            raise ValueError(f"These rules seat 2 to {rules.max_players} players, not {players}.")
        self.rules = rules
        self.number = number
        self.seeds = tuple(deal.seed(seat) for seat in range(players))
        self.dice_counts = (rules.dice,) * players
        self.round = 0
        self.rounds: list[Round] = []
        self.places = [0] * players  # 0 while the seat is still in
        self.over = False
        self._deal = deal
        self._players_in = players
        self._was_down_to_one: frozenset[int] = frozenset()
        self._open_round(deal.opener(players), first_drop=False)

    def jump(
        self,
        hands: tuple[Hand, ...],
        opener: int,
        palifico: bool | None,
        round_number: int,
        were_down_to_one: frozenset[int],
    ) -> None:
        """Begin a round with these hands. Seats that are out take the last places, in order."""
        self.round = round_number
        self.dice_counts = tuple(map(len, hands))
        out = [seat for seat, hand in enumerate(hands) if not hand]
        self._players_in = len(hands) - len(out)
        for place, seat in enumerate(out, self._players_in + 1):
            self.places[seat] = place
        on_one = {seat for seat, hand in enumerate(hands) if len(hand) == 1}
        self._was_down_to_one = were_down_to_one | on_one
        self._open_round(opener, first_drop=False)
        self.hands = hands
        if palifico is not None:
            self.palifico = palifico
            self.legal = legal_ranges(self.rules, self.total_dice, palifico)

    def copy(self, deal: Deal | None = None) -> "Game":
        """Copy the game as it stands. With a `deal`, the copy's later rounds have other dice."""
        twin = object.__new__(Game)
        vars(twin).update(vars(self), rounds=[*self.rounds], places=[*self.places])
        twin._deal = deal or self._deal
        return twin

    def play(self, move: Move) -> Round | None:
        """Make the move of the seat on turn, and return the round if that ends it."""
        say = move.say[:MAX_REMARK] if move.say else None
        if isinstance(move, Bid):
            self._bid(move.quantity, move.face, say)
            return None
        return self._call(move, say)

    def forfeit(self, fault: FaultKind, message: str | None = None) -> Round:
        """Put the seat on turn out of the game. The round is void."""
        return self._end_round(ForfeitEnd(self.seat, fault, message), self.seat, dice_left=0)

    def _open_round(self, opener: int, first_drop: bool) -> None:
        rules = self.rules
        if rules.palifico == "once":
            self.palifico = first_drop and self._players_in > 2
        else:
            self.palifico = rules.palifico == "always" and self.dice_counts[opener] == 1
        self.seat = opener
        self.hands = self._deal.hands(self.round, self.dice_counts)
        self.total_dice = sum(self.dice_counts)
        self.bids: tuple[PlacedBid, ...] = ()
        self.has_remarks = False
        self.legal = legal_ranges(rules, self.total_dice, self.palifico)
        self.calls: tuple[str, ...] = ()

    def _bid(self, quantity: int, face: int, say: str | None) -> None:
        for span in self.legal:
            if span.face == face and span.min <= quantity <= span.max:
                break
        else:
            raise IllegalMoveError(self._explain_bid(quantity, face))
        if not self.bids:
            self.calls = ("dudo",) if self._why_no_calza() else ("dudo", "calza")
        if say:
            self.has_remarks = True
        self.bids += (PlacedBid(self.seat, quantity, face, say),)
        self.legal = legal_ranges(self.rules, self.total_dice, self.palifico, quantity, face)
        self.seat = self._next_seat(self.seat)

    def _call(self, call: Dudo | Calza, say: str | None) -> Round:
        name = "dudo" if isinstance(call, Dudo) else "calza"
        if not self.bids:
            raise IllegalMoveError(f"called {name} to open a round. The opener must bid.")
        if name not in self.calls:
            raise IllegalMoveError(f"called calza, which is not offered {self._why_no_calza()}.")
        caller, bid = self.seat, self.bids[-1]
        count = count_face(self.hands, bid.face, self.palifico)
        if name == "dudo":
            loser = caller if count >= bid.quantity else bid.seat
            end = DudoEnd(caller, count, loser, say)
            return self._end_round(end, loser, self.dice_counts[loser] - 1)
        exact = count == bid.quantity
        dice_left = min(self.dice_counts[caller] + (1 if exact else -1), self.rules.dice)
        calza = CalzaEnd(caller, count, None if exact else caller, say)
        return self._end_round(calza, caller, dice_left)

    def _end_round(self, end: End, seat: int, dice_left: int) -> Round:
        """Leave `seat` with `dice_left` dice; it opens next if it has any."""
        finished = Round(self.number, self.round, self.palifico, self.hands, self.bids, end)
        self.rounds.append(finished)
        self.round += 1
        counts = self.dice_counts
        first_drop = dice_left == 1 < counts[seat] and seat not in self._was_down_to_one
        if first_drop:
            self._was_down_to_one |= {seat}
        self.dice_counts = (*counts[:seat], dice_left, *counts[seat + 1 :])
        if not dice_left:
            self.places[seat] = self._players_in
            self._players_in -= 1
            seat = self._next_seat(seat)
        if self._players_in > 1:
            self._open_round(seat, first_drop)
        else:
            self.places[seat] = 1
            self.over = True
            self.bids, self.legal, self.calls = (), (), ()
        return finished

    def _next_seat(self, seat: int) -> int:
        counts = self.dice_counts
        while not counts[seat := (seat + 1) % len(counts)]:
            pass
        return seat

    def _why_no_calza(self) -> str | None:
        if not self.rules.calza:
            return "under these rules"
        if self.palifico:
            return "in palifico"
        if self._players_in == 2:
            return "with two players left"
        if self.round >= CALZA_ROUNDS:
            return f"from {words.round_name(CALZA_ROUNDS)} on"
        return None

    def _explain_bid(self, quantity: int, face: int) -> str:
        last = self.bids[-1] if self.bids else None
        when = f"after {words.bid(last.quantity, last.face)}" if last else "to open a round"
        span = next((span for span in self.legal if span.face == face), None)
        if not self.legal:
            why = "No raise was left, so it had to call"
        elif face not in FACES:
            why = "Faces run from 1 to 6"
        elif span and quantity < span.min:
            why = f"The lowest legal bid on {face}s is {words.number(span.min)}"
        elif span:
            why = f"The highest legal bid on {face}s is {words.number(span.max)}"
        elif last and self.palifico:
            why = f"In palifico every raise stays on {last.face}s"
        elif face == ACE and not last:
            why = "These rules don't let a round open on aces"
        else:
            faces = ", ".join(f"{span.face}s" for span in self.legal)
            why = f"No bid on {face}s is legal here, only on {faces}"
        return f"bid {words.bid(quantity, face)} {when}. {why}."
