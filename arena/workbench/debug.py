"""Feeds an author's file what one seat saw. The file runs in this process, unconfined."""

import contextlib
import importlib
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from arena import text
from arena.bot import NotAMoveError, View, _failures
from arena.bot._actions import move_for
from arena.bot._load import Bot, seed
from arena.errors import Remedy, UsageError
from arena.languages import python
from arena.perudo.moves import Move
from arena.programs.files import MOST_MB
from arena.programs.program import pack, write_out
from arena.programs.source import Source
from arena.programs.submission import RefusedError, default_name, read_source
from arena.recorded.views import decisions
from arena.records import GameRecord


class Replayed(Struct, frozen=True):
    game: GameRecord
    view: View
    recorded: Move | None  # None for a forfeit
    move: Move | None  # None if the file failed
    failure: str = ""
    traceback: str = ""

    @property
    def differs(self) -> bool:
        ours, theirs = self.move, self.recorded
        return type(ours) is not type(theirs) or _numbers(ours) != _numbers(theirs)


def choose_seat(game: GameRecord, path: Path, wanted: str | None) -> int:
    """Find a seat by its number or its bot's name, which defaults to the file's."""
    if wanted and wanted.isdecimal() and wanted in map(str, range(len(game.bots))):
        return int(wanted)
    names = [wanted] if wanted else [default_name(path), str(path)]
    seats = [seat for seat, name in enumerate(game.bots) if name in names]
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
    path: Path, games: Sequence[GameRecord], seat: int, show: Callable[[Replayed], None]
) -> Differences:
    """Count where the file plays otherwise. Show each such turn of the last game, or a failure."""
    found = Differences()
    for turn in _feed(path, games, seat):
        last = turn.game is games[-1]
        found.turns += last
        found.differing += last and turn.differs
        found.earlier += not last and turn.differs
        if (last and turn.differs) or (turn.failure and (last or not found.failed)):
            show(turn)
        found.failed |= bool(turn.failure)
    return found


def _feed(path: Path, games: Sequence[GameRecord], seat: int) -> Iterator[Replayed]:
    """Show the file each turn of the seat. The record's moves stand, whatever the file answers."""
    name, bot = default_name(path), read_source(path, MOST_MB)
    if bot.language is not python.LANGUAGE:
        raise UsageError(f"{path} can't be debugged", "give a bot that is written in Python.")
    source = bot.files[bot.main].decode()
    if any(b"numpy" in content for inner, content in bot.files.items() if bot.is_code(inner)):
        importlib.import_module("numpy.random")  # so that it is seeded, as in the sandbox
    with _on_disk(path.resolve(), bot) as where, contextlib.ExitStack() as process:
        current = None
        for view, recorded, game in decisions(games, seat):
            if view.id == 1:  # The bot's process began here.
                process.close()
                running = Bot(*where, source)
                play = process.enter_context(_loaded(running, name))
            if game is not current:
                current = game
                seed(view.seed)
            try:
                yield Replayed(game, view, recorded, move_for(play(view)))
            except NotAMoveError as error:
                yield Replayed(game, view, recorded, None, str(error))
            except (Exception, SystemExit) as error:
                if type(error).__name__ == "BdbQuit":  # The author left the debugger.
                    raise KeyboardInterrupt from None
                cause, trace = _failures.describe(error, running)
                yield Replayed(game, view, recorded, None, f"crashed{cause}", trace)


@contextlib.contextmanager
def _on_disk(path: Path, bot: Source) -> Iterator[tuple[str, str, str]]:
    """Give the bot's folder, its main file's path within that, and what to call the file.

    These are the author's own files where they can be, so that an editor's breakpoints work.
    """
    main, filename = bot.main, bot.filename
    if filename.endswith(".py") and (path / filename).is_file():
        yield str(path), filename, str(path / filename)
        return
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        write_out(pack(bot.files), Path(folder))
        yield str(Path(folder).resolve()), main, str(path) if path.suffix == ".py" else filename


@contextlib.contextmanager
def _loaded(bot: Bot, name: str) -> Iterator[Callable[[View], object]]:
    """Load the bot's `play`. Afterwards its modules are forgotten, as when its process ends."""
    before = (list(sys.path), sys.argv, sys.dont_write_bytecode)
    sys.dont_write_bytecode = True
    try:
        with contextlib.chdir(bot.root):
            try:
                play = bot.load()
            except (Exception, SystemExit) as error:
                cause, trace = _failures.describe(error, bot)
                raise RefusedError(f"{name} failed to start{cause}", detail=trace) from None
            if play is None:
                advice = _failures.describe_missing_play(bot)
                raise RefusedError(f"{name} has no play function. {advice}")
            yield play
    finally:
        bot.modules.remove()
        sys.path[:], sys.argv, sys.dont_write_bytecode = before


def _numbers(move: Move | None) -> tuple[object, object]:
    return getattr(move, "quantity", None), getattr(move, "face", None)
