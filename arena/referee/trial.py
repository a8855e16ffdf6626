"""The trial that a bot plays before it is accepted: a few games like those of its contest.

They are at the contest's table and by its rules, and between them they pass through every small
endgame. `sparring` steers each along its route. The same bot gets the same games every time.
"""

from collections.abc import Callable, Sequence

from msgspec import Raw, Struct

from arena.formats.base import MATCH_GAMES
from arena.perudo import words
from arena.perudo.game import Game
from arena.perudo.moves import Move, Round
from arena.perudo.rules import Rules
from arena.programs.submission import RefusedError, Submission
from arena.protocol import greeting
from arena.referee.faults import Fault
from arena.referee.loop import Player, play_game
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner
from arena.referee.seats import default_table_size, seatable
from arena.referee.sparring import Counts, Route, Sparring

POSITIONS: dict[str, Callable[[Game], bool]] = {
    "opening": lambda game: not game.bids,
    "palifico": lambda game: game.palifico,
    "no raise left": lambda game: not game.legal,
    "players out": lambda game: 0 in game.dice_counts,
    "one die each": lambda game: max(game.dice_counts) == 1,
    "a second game": lambda game: game.number > 0,
}
# Once a bot has been charged this much, and has had two games, it is given no more.
LONGEST_SECONDS = 60.0


class Trial(Struct):
    """What a bot went through, and what it needed."""

    positions: set[str] = set()  # of `POSITIONS`
    table_sizes: set[int] = set()
    games: int = 0
    moves: int = 0
    slowest_seconds: float = 0.0
    start_seconds: float = 0.0
    spent_seconds: float = 0.0
    peak_bytes: int = 0
    cut_short: bool = False  # by `LONGEST_SECONDS`


def run_trial(
    submission: Submission, rules: Rules, runner: BotRunner, table_size: int | None
) -> Trial:
    """Put a bot through its trial. Raises `RefusedError` at the bot's first fault.

    With no `table_size`, the size of the field will decide, so it plays at each size that may.
    """
    matches = plan(rules, table_size)

    def play() -> Trial:
        trial = Trial()
        for (players, seat), routes in matches.items():
            if not trial.cut_short:
                _Candidate(submission, rules, runner, players, seat, trial).play_match(routes)
        return trial

    runner.install(submission.program, submission.archive)
    return runner.with_files([submission.program], play)


def plan(rules: Rules, table_size: int | None) -> dict[tuple[int, int], list[Route]]:
    """Give the routes of each match, by its number of seats and the bot's seat."""
    size = seatable(table_size or default_table_size(rules), rules)
    # Each seat takes a new process, and a start may be slow, so there are four at most.
    tables = [(size, size - 1), (size, 0), (size, size // 3), (size, 2 * size // 3)]
    if table_size is None:
        tables[2:] = [(2, 1), (min(size, 3), min(size, 3) - 1)]
    matches: dict[tuple[int, int], list[Route]] = {}
    for share, (players, seat) in enumerate(tables):
        matches.setdefault((players, seat), []).extend(_routes(rules.dice, players)[share])
    return matches


def _routes(dice: int, players: int) -> list[list[Route]]:
    """List the games in four shares, of which the first matters most.

    Whoever lost the last die opens, so it takes six duels to come to each pair of hands of up to
    three dice from both sides.
    """

    def left(mine: int, *theirs: int, out_last: bool = False) -> Counts:
        out = (0,) * (players - 1 - len(theirs))
        others = theirs + out if out_last else out + theirs
        return tuple(min(count, dice) for count in (mine, *others))

    def ahead(*goals: Counts) -> Route:
        # With a full hand, the bot opens a duel only if the seat before it has just gone out.
        return Route((), tuple(left(*goal, out_last=dice <= 3) for goal in goals), bot_opens=True)

    def behind(*goals: Counts) -> Route:
        first = left(goals[0][0], *[dice] * (players - 1))
        return Route((first,), tuple(left(*goal) for goal in goals))

    level = tuple((each,) * players for each in range(dice, 1, -1))
    one_each = tuple((1,) * rest + (0,) * (players - rest) for rest in range(players, 1, -1))
    three_ahead = [ahead((2, 2, 2), (2, 1, 1))] if players > 2 else []
    three_behind = [behind((1, 2, 2), (1, 2, 1))] if players > 2 else []
    # Where no round opens on aces, only a raise can be the highest bid, so the bot bids first.
    first_die = (*[dice] * (players - 1), dice - 1)
    via = (first_die, (1, *first_die[1:]))
    cornered = Route(via, (left(1, 1),), bot_opens=True, cornering=True)
    return [
        [Route(level, one_each, lively=True), ahead((dice, 2), (2, 2), (2, 1))],
        [cornered, behind((1, dice), (1, 1)), *three_ahead],
        [ahead((dice, 1), (1, 1)), behind((2, dice), (2, 2), (1, 2))],
        [ahead((dice, 3), (3, 3), (3, 1)), behind((3, dice), (3, 3), (1, 3)), *three_behind],
    ]


class _Candidate(Player):
    """The bot in one seat, for one match. Its first fault is its refusal."""

    _sparring: Sparring

    def __init__(
        self,
        submission: Submission,
        rules: Rules,
        runner: BotRunner,
        players: int,
        seat: int,
        trial: Trial,
    ) -> None:
        self._hello = greeting(rules, seat, players, MATCH_GAMES, runner.limits.move_seconds)
        self._bot = BotPlayer(submission.name, submission.program, runner, self._hello)
        self._trial = trial
        self._games = 0

    def play_match(self, routes: Sequence[Route]) -> None:
        trial = self._trial
        try:
            for route in routes:
                if self._has_time():
                    self._play_game(route)
                    if not self._sparring.reached_goals and self._has_time():
                        self._play_game(route, self._sparring.last_face)
        finally:
            report = self._bot.close()
        trial.moves += report.moves
        trial.spent_seconds += report.spent_seconds
        trial.slowest_seconds = max(trial.slowest_seconds, report.slowest_seconds)
        trial.start_seconds = max(trial.start_seconds, self._bot.start_seconds)
        trial.peak_bytes = max(trial.peak_bytes, report.peak_bytes)

    def begin_game(self) -> None:
        self._bot.begin_game()

    def observe(self, shown: Round, encoded: Raw) -> None:
        self._bot.observe(shown, encoded)

    def move(self, game: Game) -> Move:
        self._trial.positions.update(name for name, holds in POSITIONS.items() if holds(game))
        return self._sparring.bots_move(self._bot.move)

    def forfeit(self, game: Game, fault: Fault) -> str:
        message = self._bot.forfeit(game, fault)
        if fault.kind != "startup":
            message = f"{message.rstrip('.')}. {_position(game)}"
        raise RefusedError(message, detail=self._bot.faults[0].detail)

    def _has_time(self) -> bool:
        trial = self._trial
        spent = trial.spent_seconds + self._bot.spent_seconds
        trial.cut_short = trial.games >= 2 and spent > LONGEST_SECONDS
        return not trial.cut_short

    def _play_game(self, route: Route, lucky_face: int | None = None) -> None:
        hello = self._hello
        self._sparring = Sparring(hello.rules, route, hello.seat, self._games, lucky_face)
        players: list[Player] = [self._sparring] * hello.players
        players[hello.seat] = self
        play_game(self._sparring.game, players)
        self._games += 1
        self._trial.games += 1
        self._trial.table_sizes.add(hello.players)


def _position(game: Game) -> str:
    """Describe the turn in the terms of a view, so that its author can set it up again."""
    doing = f"answering {words.told(game.bids[-1])}" if game.bids else "opening"
    doing += " in palifico" * game.palifico + " with no raise left" * (not game.legal)
    return (
        f"It was {doing}, in seat {game.seat} at a table of {len(game.hands)}, with dice "
        f"{list(game.hands[game.seat])}, dice_counts {list(game.dice_counts)} "
        f"and game {game.number}."
    )
