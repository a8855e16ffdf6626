"""What the hands shown so far in a match say about how each player bids and calls."""

from bisect import bisect
from collections.abc import Sequence

from arena.bot import Round

from .odds import chance, counting

RECALL = 12  # Only so many of a round's last bids are read.
# A player's readiness to call is kept apart for each band of the chance that the bid holds.
BANDS = (0.15, 0.3, 0.4, 0.5, 0.7)
# Each habit is an average, which starts from a guess.
GUESSES = {
    "surplus": 0.6,  # the dice that it held for its bid, beyond the average
    "surplus_on_opening": 0.6,
    "surplus_on_switching": 0.6,
    "surplus_on_following": 0.4,
    "holds_none": 0.15,
    "picks_its_best_face": 0.6,
    "switches": 0.5,
    "chance_of_its_raise": 0.6,
    "chance_of_its_opening": 0.7,
    "leaps": 0.1,
    "bids_aces": 0.15,
    **{f"calls_{band}": guess for band, guess in enumerate((0.8, 0.6, 0.4, 0.25, 0.1, 0.02))},
}
GUESS_WEIGHT = 5
ACQUAINTANCE = 30  # the bids after which a player counts as half known


class Habits:
    """One player's."""

    def __init__(self) -> None:
        self._sums = {habit: guess * GUESS_WEIGHT for habit, guess in GUESSES.items()}
        self._counts = dict.fromkeys(GUESSES, GUESS_WEIGHT)

    def note(self, habit: str, value: float) -> None:
        self._sums[habit] += value
        self._counts[habit] += 1

    def honesty(self) -> float:
        return self._sums["surplus"] / self._counts["surplus"]

    def summary(self) -> list[float]:
        """How far each habit lies from its guess; and last, how much has been seen."""
        sums, counts = self._sums, self._counts
        bids = counts["surplus"] - GUESS_WEIGHT
        leanings = [sums[habit] / counts[habit] - guess for habit, guess in GUESSES.items()]
        return [*leanings, bids / (bids + ACQUAINTANCE)]


def learn(by_seat: Sequence[Habits], past: Round) -> None:
    if past.end.type != "dudo":
        return
    bids, dice = past.bids, [len(hand) for hand in past.hands]
    held, total = [counting(hand, past.palifico) for hand in past.hands], sum(dice)
    for index in range(max(len(bids) - RECALL, 0), len(bids)):
        bid, raised = bids[index], bids[index - 1] if index else None
        note, face = by_seat[bid.seat].note, bid.face - 1
        wild = face > 0 and not past.palifico
        backing = held[bid.seat][face]
        surplus = backing - dice[bid.seat] * (1 + wild) / 6
        chosen = raised is None or raised.face != bid.face
        note("surplus", surplus)
        note("holds_none", backing == 0)
        if chosen and face:
            note("picks_its_best_face", backing == max(held[bid.seat]))
        if not past.palifico:
            note("bids_aces", face == 0)
        if raised is None:
            note("surplus_on_opening", surplus)
            note("chance_of_its_opening", chance(bid.quantity, total, wild))
        else:
            note("surplus_on_switching" if chosen else "surplus_on_following", surplus)
            hidden = total - dice[bid.seat]
            note("chance_of_its_raise", chance(bid.quantity - backing, hidden, wild))
            if not past.palifico:
                note("switches", chosen)
            if raised.face != 1:
                note("leaps", bid.quantity > raised.quantity + 1)

        called = index == len(bids) - 1
        hearer = past.end.seat if called else bids[index + 1].seat
        odds = chance(bid.quantity - held[hearer][face], total - dice[hearer], wild)
        by_seat[hearer].note(f"calls_{bisect(BANDS, odds)}", called)
