"""Feeds a bot what one seat saw in a recorded game."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena import text
from arena.bot import NotAMoveError, View, _failures, _params
from arena.bot._load import seed
from arena.errors import Remedy, UsageError
from arena.languages import python
from arena.perudo.moves import Move
from arena.programs.files import MOST_MB
from arena.programs.source import Source
from arena.programs.submission import RefusedError, default_name, read_source
from arena.recorded.views import Decision, decisions
from arena.records import GameRecord
from arena.workbench.apart import Apart, BotError
from arena.workbench.contender import Finder
from arena.workbench.guest import Guest


class Replayed(Struct, frozen=True):
    game: GameRecord
    view: View
    recorded: Move | None  # None for a forfeit
    move: Move | None  # None if the bot failed
    failure: str = ""
    traceback: str = ""

    @property
    def differs(self) -> bool:
        ours, theirs = self.move, self.recorded
        return type(ours) is not type(theirs) or _numbers(ours) != _numbers(theirs)


class InProcess:
    """An author's own Python bot, which runs unconfined so that a debugger can stop it."""

    version = 0

    def __init__(self, path: Path, source: Source, params: Mapping[str, float]) -> None:
        self.name = default_name(path)
        self._path = path
        self._source = source
        self._params = params

    def answers(self, turns: Iterator[Decision]) -> Iterator[Replayed]:
        current = None
        for view, recorded, game in turns:
            if view.id == 1:  # The bot's process began here.
                guest = self._start()
            if game is not current:
                current = game
                seed(view.seed)
            try:
                with _params.given(self._params):
                    move = guest(view)
            except NotAMoveError as error:
                yield Replayed(game, view, recorded, None, str(error))
            except (Exception, SystemExit) as error:
                _leave_if_quit(error)
                cause, trace = _failures.describe(error, guest.bot)
                yield Replayed(game, view, recorded, None, f"crashed{cause}", trace)
            else:
                yield Replayed(game, view, recorded, move)

    def _start(self) -> Guest:
        guest = Guest(self.name, self._path, self._source)
        with _params.given(self._params) as declared:
            try:
                guest.start()
            except RefusedError:
                raise
            except (Exception, SystemExit) as error:
                _leave_if_quit(error)
                cause, trace = _failures.describe(error, guest.bot)
                raise RefusedError(f"{self.name} failed to start{cause}", detail=trace) from None
        _params.checked(self._params, declared, self.name)
        return guest


class OwnProcess:
    """Any other bot, which runs as it does in the arena, since it may be someone else's."""

    def __init__(self, word: str, finder: Finder, params: Mapping[str, float]) -> None:
        (found,) = finder.find_all([word], params)
        self.name, self.version = found.name, found.version
        self._bot = found.bot
        self._finder = finder

    def answers(self, turns: Iterator[Decision]) -> Iterator[Replayed]:
        forfeited = None
        with contextlib.ExitStack() as process:
            for view, recorded, game in turns:
                if view.id == 1:
                    process.close()
                    limits = replace(self._finder.settings.limits, bank_seconds=game.bank_seconds)
                    bot = Apart(self._bot, limits, self._finder.sandboxed)
                    process.callback(bot.close)
                if game is forfeited:  # A bot that hangs would do so again at every turn.
                    continue
                try:
                    yield Replayed(game, view, recorded, bot(view))
                except BotError as error:
                    fault, forfeited = error.report, game
                    if fault.kind == "startup":
                        raise RefusedError(fault.message, detail=fault.detail) from None
                    failure = fault.message.removeprefix(f"{self.name} ")
                    yield Replayed(game, view, recorded, None, failure, fault.detail)


Subject = InProcess | OwnProcess


def subject(word: str, finder: Finder, params: Mapping[str, float]) -> Subject:
    """Find the bot. Only Python that is given by its path runs in this process."""
    if os.path.lexists(word):
        source = read_source(Path(word), MOST_MB)
        if source.language is python.LANGUAGE:
            return InProcess(Path(word), source, params)
    return OwnProcess(word, finder, params)


def choose_seat(game: GameRecord, bot: Subject, word: str, wanted: str | None) -> int:
    """Find a seat by its number or its bot's name, which defaults to that of the bot, or `word`."""
    if wanted and wanted.isdecimal() and wanted in map(str, range(len(game.bots))):
        return int(wanted)
    names = [wanted] if wanted else [bot.name, word, str(Path(word))]
    seats = [seat for seat, name in enumerate(game.bots) if name in names]
    if len(seats) > 1 and not wanted:
        seats = [seat for seat in seats if game.versions[seat] == bot.version]
    if len(seats) != 1:
        who = ", ".join(
            f"{seat} for {text.one_line(name, 40)}" for seat, name in enumerate(game.bots)
        )
        raise UsageError(
            f"It is unclear which seat is yours in game {game.id} ({who})", Remedy.CHOOSE_SEAT
        )
    return seats[0]


class Differences(Struct):
    turns: int = 0  # in the last game
    differing: int = 0  # of those
    earlier: int = 0  # that differ in the games before it
    failed: bool = False


def differences(
    bot: Subject, games: Sequence[GameRecord], seat: int, show: Callable[[Replayed], None]
) -> Differences:
    """Count where the bot plays otherwise. Show each such turn of the last game, or a failure.

    The record's moves stand, whatever the bot answers.
    """
    found = Differences()
    for turn in bot.answers(decisions(games, seat)):
        last = turn.game is games[-1]
        found.turns += last
        found.differing += last and turn.differs
        found.earlier += not last and turn.differs
        if (last and turn.differs) or (turn.failure and (last or not found.failed)):
            show(turn)
        found.failed |= bool(turn.failure)
    return found


def _leave_if_quit(error: BaseException) -> None:
    if type(error).__name__ == "BdbQuit":  # The author left the debugger.
        raise KeyboardInterrupt from None


def _numbers(move: Move | None) -> tuple[object, object]:
    return getattr(move, "quantity", None), getattr(move, "face", None)
