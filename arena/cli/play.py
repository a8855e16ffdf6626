"""The `play` command, which tells one game as it is played."""

from collections.abc import Sequence
from pathlib import Path

import click

from arena.cli import options, output
from arena.cli.story import Story
from arena.errors import ArenaError, UsageError
from arena.perudo import words
from arena.perudo.game import Game
from arena.perudo.moves import Round
from arena.workbench.single_game import SingleGame, shown_chance


@click.command()
@options.bot_argument("bots", nargs=-1, metavar="A B ...")
@options.setting_flags("seed", seed="Fixes the dice.  [default: random]")
@options.param_option("Change a param of the first bot.")
@options.save_option
@options.config_option
@options.rules_and_limits
@options.common
def play(
    bots: tuple[str, ...],
    params: dict[str, float],
    save: Path | None,
    config: Path | None,
    **flags: object,
) -> None:
    """Play one game and tell it. The name `human` gives you a seat.

    \b
    Example:
      arena play mybot.py odds reader
      arena play human odds
    """
    if len(bots) < 2:
        raise UsageError("A game needs two players or more, as in `arena play human odds`.")
    settings = options.bench_settings(config, flags)
    game = SingleGame(bots, settings, options.finder(settings), params)
    terminal = _Terminal(game.names, settings.game_rules.dice, game.person)
    with options.saving(save) as keep:
        record, reports = game.play(options.sandboxed(), terminal)
        if keep:
            keep(record)
    terminal.story.ending(record.places)
    for seat, report in reports.items():
        for fault in report.faults:
            output.note(fault.message)
            output.quote(fault.detail, stderr=True)
        if report.log and not report.faults:
            output.note(f"{game.names[seat]} printed:")
            output.quote(report.log, stderr=True)
    output.note(f"The same dice again: --seed {game.seed}")


class _Terminal:
    def __init__(self, names: Sequence[str], most_dice: int, person: int | None) -> None:
        self.story = Story(names, most_dice)
        self._person = person

    def ask(self, game: Game) -> str:
        lowest = [words.bid(span.min, span.face) for span in game.legal]
        choices = ", ".join([*lowest, *game.calls]) if game.bids else "any bid"
        output.say(f"  You may say {choices}{', or more' if game.bids and lowest else ''}.")
        try:
            typed = input("  > ")
        except EOFError:
            raise ArenaError("The input ended before the game did.") from None
        if typed.strip().casefold() in ("quit", "exit", "q"):
            raise KeyboardInterrupt
        return typed

    def correct(self, slip: str) -> None:
        output.say(f"  {slip}")

    def watch(self, game: Game, finished: Round | None) -> None:
        own = game.hands[self._person] if self._person is not None else ()
        if finished:
            self.story.reveal(finished)
        if game.bids:
            self.story.bid(game.bids[-1], shown_chance(game, self._person))
        elif not game.over:
            self.story.opening(game.round, game.total_dice, game.palifico)
            if own:
                self.story.own_hand(own, game.dice_counts)
