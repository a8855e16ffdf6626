"""Asks a bot which params it declares, by starting it and reading its `ready`."""

import contextlib

import msgspec

from arena import text
from arena.perudo.rules import Rules
from arena.programs.submission import RefusedError, Submission
from arena.protocol import Param, declare, greeting
from arena.referee.faults import Fault
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner


def declared_params(bot: Submission, rules: Rules, runner: BotRunner) -> dict[str, Param]:
    """Give the params by name. Raises `RefusedError` if the bot can't start, or they are amiss."""

    def ask() -> object:
        hello = greeting(rules, move_seconds=runner.limits.move_seconds)
        with contextlib.closing(BotPlayer(bot.name, bot.program, runner, hello)) as player:
            try:
                player.start()
            except Fault as fault:
                report = player.blame(0, fault)
                raise RefusedError(report.message, detail=report.detail) from None
            return player.declared

    runner.install(bot.program, bot.archive)
    sent = runner.with_files([bot.program], ask)
    declared: dict[str, Param] = {}
    try:
        for one in msgspec.convert(sent or [], list[Param]):
            declare(one, declared)
    except (ValueError, msgspec.ValidationError) as error:
        flaw = text.one_line(str(error), 200)
        raise RefusedError(f"{bot.name} declares its params wrongly: {flaw}.") from None
    return declared
