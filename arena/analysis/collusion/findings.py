"""What a search for collusion reports. The fields of these structs are public."""

from math import ceil

from msgspec import Struct

from arena import text
from arena.analysis.collusion.signs import Kind


class Worth(Struct, frozen=True, kw_only=True):
    """How one bot of a pair did."""

    bot: str
    win_rate: float  # with the other bot at the table
    other_games: int
    other_win_rate: float | None
    margin: float | None  # how far luck may move the difference of the two, 95 times in 100

    def in_words(self, shared_games: int) -> str:
        """Say what sharing a table was worth to one bot."""
        won = (
            f"{self.bot} won {self.win_rate:.0%} of the {text.counted(shared_games, 'shared game')}"
        )
        if self.other_win_rate is None or self.margin is None:
            return f"{won}, and there are no like games apart to compare them with."
        points = round(100 * self.win_rate) - round(100 * self.other_win_rate)
        gap = f"{text.counted(abs(points), 'point')} {'less' if points < 0 else 'more'}"
        return (
            f"{won} and {self.other_win_rate:.0%} of {self.other_games:,} elsewhere: "
            f"{gap}, give or take {ceil(100 * self.margin)}."
        )


class Favour(Struct, frozen=True, kw_only=True):
    kind: Kind
    giver: str  # In signalling, this is the bot that reads the signal.
    receiver: str
    evidence: str


class Pair(Struct, frozen=True, kw_only=True):
    bots: list[str]
    flagged: bool
    evidence: str  # its favours and their worth, in words
    games: list[int]
    rounds: list[int]  # the one to watch in each of those games
    score: float
    shared_games: int
    favours: list[Favour]
    worth: list[Worth]
    why_unflagged: str | None


class Report(Struct, frozen=True, kw_only=True):
    pairs: list[Pair]
    tournament: int | None = None
    examined_games: int
    examined_pairs: int  # all that ever met
    uncertain_pairs: int  # those with too few games together, or with none
    games_needed: int | None  # for each bot, if the average pair has too few
    score_needed: float
    remarks: list[str]
