"""Says where the judge is outside what the champion's network was trained for."""

from arena.perudo.rules import Rules

MOST_DICE, MOST_SEATS = 5, 6
# The pairs of `aces` and `raise_by`. A test holds all of these to `training/variants.py`.
BIDDING = {
    *(("double", "up"), ("double", "any"), ("double", "one")),
    *(("low", "up"), ("low", "one"), ("high", "any")),
}
_ADVICE = "Trust a large cost, but take a small one, or the mean, as a hint."


def caveats(rules: Rules, seats: int) -> list[str]:
    unmet = {
        f"more than {MOST_DICE} dice in a hand": rules.dice > MOST_DICE,
        f"more than {MOST_SEATS} seats": seats > MOST_SEATS,
        f"aces={rules.aces} with raise_by={rules.raise_by}": (
            (rules.aces, rules.raise_by) not in BIDDING
        ),
    }
    what = " or ".join(what for what, applies in unmet.items() if applies)
    return (
        [f"The network that prices moves was never trained with {what}. {_ADVICE}"] if what else []
    )
