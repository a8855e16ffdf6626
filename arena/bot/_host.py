"""Loads the Python bot in the working directory and speaks the protocol for it.

The host shares a process with the bot, so the referee trusts it no more than the bot.
"""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from types import FrameType
from typing import NoReturn

import msgspec

from arena.bot import _failures, _params, _stand_ins
from arena.bot._actions import NotAMoveError, reply_for
from arena.bot._history import History
from arena.bot._load import Bot, seed
from arena.bot._view import View
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Dudo, FaultKind, Round
from arena.perudo.rules import Rules
from arena.protocol import HOST_RECALL, HOST_REPORT, Briefing, Hello, Turn, greeting

_decode_hello = msgspec.json.Decoder(Hello).decode
_decode_turn = msgspec.json.Decoder(Turn[msgspec.Raw]).decode
_encode = msgspec.json.Encoder().encode
_host: "_Host | None" = None


class _Host:
    def __init__(self, path: str, filename: str) -> None:
        with io.FileIO(path) as file:
            self._bot = Bot(os.getcwd(), path, filename, file.readall().decode())
        # The protocol moves off descriptors 0 and 1, so that nothing the bot prints is a reply.
        self._messages = io.BufferedReader(io.FileIO(os.dup(0)), 64 * 1024)
        self._replies = os.dup(1)
        empty = os.open(os.devnull, os.O_RDONLY)
        os.dup2(empty, 0)
        os.close(empty)
        os.dup2(2, 1)
        self._flush = sys.stdout.flush

    def run(self) -> NoReturn:
        hello = _decode_hello(self._messages.readline())
        with _params.given(hello.params) as declared:
            try:
                play = self._load()
            except BaseException as error:
                self._report_error("startup", "failed to start", error)
            self._send({"type": "ready", "params": list(declared.values())})
            try:
                self._serve(hello, play)
            except NotAMoveError as error:
                self._report("protocol", str(error))
            except BaseException as error:
                self._report_error("crash", "crashed", error)
        os._exit(0)

    def _load(self) -> Callable[[View], object]:
        play = self._bot.load()
        if play is None:
            self._bot.modules.remove()
            advice = _failures.describe_missing_play(self._bot)
            self._report("startup", f"has no play function. {advice}")
        return play

    def _serve(self, hello: Hello, play: Callable[[View], object]) -> None:
        history = History(self._recall)
        game = None
        for line in self._messages:
            turn = _decode_turn(line)
            if turn.game != game:
                game = turn.game
                seed(turn.seed)
            self._send(reply_for(turn.id, play(View(hello, turn, history))))

    def _recall(self, count: int) -> Iterable[bytes]:
        os.write(self._replies, HOST_RECALL + b"\n")
        return islice(self._messages, count)

    def _send(self, reply: dict[str, object]) -> None:
        try:  # noqa: SIM105 - this runs on every move, and `suppress` is slow
            self._flush()
        except (OSError, ValueError, RuntimeError):  # The bot may have closed its own output.
            pass
        os.write(self._replies, _encode(reply) + b"\n")

    def _report_error(self, kind: FaultKind, verb: str, error: BaseException) -> NoReturn:
        if isinstance(error, MemoryError):
            kind, verb = "memory", "ran out of memory"
        sys.setrecursionlimit(max(1000, sys.getrecursionlimit()))
        self._bot.modules.remove()  # A report imports more of the library.
        cause, trace = _failures.describe(error, self._bot)
        self._report(kind, verb + cause, trace)

    def report_position(self, frame: FrameType | None) -> NoReturn:
        self._bot.modules.remove()
        self._report("timeout", "", _failures.describe_stack(frame, self._bot))

    def _report(self, kind: FaultKind, message: str, detail: str = "") -> NoReturn:
        self._send({"action": HOST_REPORT, "kind": kind, "message": message, "detail": detail})
        os._exit(1)


def main(path: str, filename: str) -> NoReturn:
    global _host
    _host = _Host(path, filename)
    _prepare()
    _host.run()


@cache
def _prepare() -> None:
    """Do the set-up that is the same for every bot, and so can be done before the fork."""
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    if hasattr(signal, "SIGUSR1"):
        signal.signal(signal.SIGUSR1, lambda _, frame: _host and _host.report_position(frame))


def rehearse() -> None:
    """Run the common paths in a template, so that each bot that it forks finds them warm."""
    _prepare()
    _stand_ins.install()  # Only the sandbox has a template.
    hello = _decode_hello(_encode(greeting(Rules())))
    game = Game(hello.rules, 2, KeyedDeal(b"rehearsal"))
    briefing, history = Briefing[Round](), History()
    folder, source = os.getcwd(), "def play(view: int) -> int: return view.real + 1"
    for _ in range(10):  # Python rewrites a function once it has run a few times.
        bot = Bot(os.path.dirname(__file__), "bot.py", "rehearsal", source)
        bot.load()
        bot.modules.remove()
    os.chdir(folder)
    while not game.over:
        view = View(hello, _decode_turn(_encode(briefing.turn(game))), history)
        _encode(view.finished)
        bid = view.legal_bids[0] if len(view.bids) < 4 and view.legal else None
        _encode(reply_for(view.id, tuple(bid) if bid and view.chance(bid) else "dudo"))
        _encode(reply_for(view.total_dice, bid or Dudo()))
        if finished := game.play(bid or Dudo()):
            briefing.observe(finished)
