"""Opens on its highest die but never on aces, and doubts every bid."""


def play(view):
    return "dudo" if view.bid else (1, max(2, *view.dice))
