"""A bot in its seat for one match: its processes, its faults and its log."""

import msgspec
from msgspec.structs import replace

from arena import text
from arena.perudo.game import Game
from arena.perudo.moves import Move, Round
from arena.programs.program import Program
from arena.protocol import Briefing, Hello
from arena.records import FaultReport, SeatReport
from arena.referee.connection import Connection
from arena.referee.faults import Fault
from arena.referee.loop import Player
from arena.referee.replies import Answer, Ready
from arena.referee.runner import BotRunner
from arena.sandbox.log import Log

# After hanging or failing to start in this many games in a row, a bot is not asked again.
STRIKES = 3
STRUCK_OUT = (
    f"hung or failed to start in {STRIKES} games in a row, and forfeits the rest of the match."
)
_MAX_SENTENCE = 500
_encode = msgspec.json.Encoder().encode


class BotPlayer(Player):
    """Seats a bot. Its process starts at its first turn, so each fault falls on its own turn."""

    def __init__(self, name: str, program: Program, runner: BotRunner, hello: Hello) -> None:
        self._name = name
        self._program = program
        self._runner = runner
        self._hello = replace(hello, params=dict(program.params))
        self._log = Log()
        self._connection: Connection | None = None
        self._briefing: Briefing[msgspec.Raw] | None = None
        self._strikes: list[Fault] = []
        self._moves_before_game = 0
        self._bank: float | None = None  # what is left of it, if there is one
        self._report = SeatReport()
        self.start_seconds = 0.0  # of its latest process
        self.declared: object = None  # the params in its latest `ready`, unchecked

    @property
    def faults(self) -> list[FaultReport]:
        return self._report.faults

    @property
    def spent_seconds(self) -> float:
        """Add up the time that the bot has been charged so far in this match."""
        return self._report.spent_seconds + (self._connection.spent if self._connection else 0.0)

    def begin_game(self) -> None:
        if self._briefing is None:
            self._briefing = Briefing()
        elif self._report.moves > self._moves_before_game:
            self._strikes.clear()
        self._moves_before_game = self._report.moves
        self._bank = self._runner.limits.bank_seconds or None

    def observe(self, shown: Round, encoded: msgspec.Raw) -> None:
        if self._briefing:
            self._briefing.observe(encoded)

    def move(self, game: Game) -> Move:
        assert self._briefing, "a bot that has forfeited gets no turn"
        connection = self._connection or self.start()
        bank, allowance = self._bank, self._hello.move_seconds
        turn = self._briefing.turn(game, bank or 0.0)
        connection.rounds_sent += turn.finished
        reply = connection.ask(_encode(turn) + b"\n", allowance, bank)
        if not isinstance(reply, Answer):
            raise Fault("protocol", 'answered a turn with "ready". Only hello gets that answer.')
        if reply.id != turn.id:
            raise Fault(
                "protocol",
                f"answered turn {turn.id} with the wrong id. Send one reply a turn, with its id.",
            )
        report = self._report
        report.moves += 1
        report.seconds += connection.charged
        if connection.charged > report.slowest_seconds:
            report.slowest_seconds = connection.charged
        if bank and connection.charged > allowance:
            self._bank = max(bank + allowance - connection.charged, 0.0)
        return reply.move()

    def forfeit(self, game: Game, fault: Fault) -> str:
        return self.blame(game.number, fault).message

    def blame(self, game: int, fault: Fault) -> FaultReport:
        """End the process and report the fault, unless the machine may have caused it."""
        connection = self._connection
        self._disconnect()
        self._runner.rule_out_machine(self._program)
        self._briefing = None
        if len(self._strikes) < STRIKES:
            strike = fault.hung or fault.kind == "startup"
            self._strikes = [*self._strikes, fault] if strike else []
        message = f"{self._name} {text.one_line(fault.what, _MAX_SENTENCE)}"
        detail = text.lines(fault.detail or (connection.last_output() if connection else ""))
        self._report.faults.append(FaultReport(game, fault.kind, message, detail))
        return self._report.faults[-1]

    def close(self) -> SeatReport:
        self._disconnect()
        self._report.log = self._log.text()
        return self._report

    def start(self) -> Connection:
        """Start the bot's process, which its first move does otherwise."""
        if len(self._strikes) >= STRIKES:
            raise Fault(self._strikes[-1].kind, STRUCK_OUT)
        connection = self._connection = self._runner.connect(self._program, self._log)
        try:
            reply = connection.ask(_encode(self._hello) + b"\n", self._runner.limits.start_seconds)
        except Fault as fault:
            if fault.kind in ("crash", "timeout"):
                raise Fault("startup", f"failed to start: it {fault.what}", fault.detail) from None
            raise
        if not isinstance(reply, Ready):
            raise Fault("protocol", 'answered hello with a move. Answer {"type":"ready"}.')
        self.start_seconds, self.declared = connection.charged, reply.params
        return connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()
            self._report.spent_seconds += connection.spent
            self._report.peak_bytes = max(self._report.peak_bytes, connection.peak_bytes)
