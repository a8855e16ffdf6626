"""Imagines the hidden hands, favouring those that fit the bidding, and plays the best odds."""

import random

from arena.bot import Action, Bid, Dudo, View

WORLDS = 100


def play(view: View) -> Action:
    worlds = [imagine(view) for _ in range(WORLDS)]
    total = sum(weight for weight, _ in worlds)

    def holds(quantity: int, face: int) -> float:
        return sum(w for w, dice in worlds if count(view, dice, face) >= quantity) / total

    odds: dict[Action, float] = {
        Bid(span.min, span.face): holds(span.min, span.face) + random.gauss(0, 0.05)
        for span in view.legal
    }
    if view.bid:
        odds[Dudo()] = 1 - holds(view.bid.quantity, view.bid.face)
    return max(odds, key=odds.__getitem__)


def imagine(view: View) -> tuple[float, list[int]]:
    """All the dice on the table, and how well they fit the bidding."""
    weight, dice = 1.0, list(view.dice)
    for seat, held in enumerate(view.dice_counts):
        if seat != view.seat:
            hand = random.choices(range(1, 7), k=held)
            dice += hand
            for face in sorted({bid.face for bid in view.bids if bid.seat == seat}):
                weight *= 0.5 + count(view, hand, face)
    return weight, dice


def count(view: View, dice: list[int], face: int) -> int:
    return dice.count(face) + (dice.count(1) if face != 1 and not view.palifico else 0)
