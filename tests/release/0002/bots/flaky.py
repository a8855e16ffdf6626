"""Prints as it plays, and in some games crashes or bids too much."""


def play(view):
    print("holding", *view.dice)
    if view.seed % 4 == 0:
        return 1 // 0
    if view.seed % 7 == 0:
        return (99, 6)
    return "dudo" if view.bid else (1, max(2, *view.dice))
