"""Finds the replies in a bot's output. Bytes go in and replies come out; there is no I/O.

Whatever the bytes, and however they are split, the only outcomes are a reply, nothing yet, or a
`Fault`, and the memory held is bounded.
"""

import json
from collections import deque
from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from arena.perudo.moves import Bid, Calza, Dudo, Move
from arena.protocol import HOST_RECALL, HOST_REPORT, MAX_REPLY_BYTES
from arena.referee.faults import Fault
from arena.sandbox.log import Log

# Longer lines than a reply are only output, but past this one is taken to be endless.
MAX_LINE_BYTES = 16 * 1024 * 1024
_HOST_FAULTS = ("startup", "crash", "timeout", "memory", "protocol")


class Ready(Struct):
    """The answer to `hello`."""

    params: object = None  # as the bot sent them. Only the workbench reads them, and it checks.


class Answer(Struct, gc=False):
    """The answer to a `turn`."""

    id: int
    action: Literal["bid", "dudo", "calza"]
    quantity: int | None = None
    face: int | None = None
    say: str | None = None

    def move(self) -> Move:
        if self.action != "bid":
            return Dudo(self.say) if self.action == "dudo" else Calza(self.say)
        if self.quantity is None or self.face is None:
            raise Fault("protocol", 'sent a bid without both "quantity" and "face".')
        return Bid(self.quantity, self.face, self.say)


_decode_answer = msgspec.json.Decoder(Answer).decode


class ReplyReader:
    def __init__(
        self, log: Log, hosted: bool = False, recall: Callable[[], None] | None = None
    ) -> None:
        """Start reading. `recall` is called the first time that the host asks for old rounds."""
        self._log = log
        self._hosted = hosted
        self._recall = recall
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._spilled = 0  # Bytes of the current line that were too many to keep.
        self._near_miss: str | None = None

    def feed(self, data: bytes) -> None:
        *lines, self._partial = (self._partial + data).split(b"\n")
        if self._spilled and lines:
            self._log.write(lines.pop(0) + b"\n")
            self._spilled = 0
        self._lines += lines

    def next_reply(self) -> Ready | Answer | None:
        """Return the next reply. Other lines go to the log; later ones wait for the next call."""
        while self._lines:
            line = self._lines.popleft()
            if reply := self._parse(line):
                self._near_miss = None
                return reply
            if line == HOST_RECALL and self._hosted and self._recall:
                recall, self._recall = self._recall, None
                recall()
            else:
                self._log.write(line + b"\n")
        if self._spilled or len(self._partial) > MAX_REPLY_BYTES:
            self._spill()
        return None

    def near_miss(self) -> str | None:
        """Say what the bot seems to have meant as a reply, for when none comes."""
        if self._spilled:
            return self._near_miss or "wrote a very long line and never ended it."
        if self._near_miss is None and _looks_like_a_reply(self._partial):
            return "sent a reply without a newline after it."
        return self._near_miss

    def flush(self) -> None:
        """Log whatever is left unread."""
        self._log.write(b"\n".join([*self._lines, self._partial]))
        self._lines.clear()
        self._partial = b""

    def _spill(self) -> None:
        if not self._spilled:
            self._note(self._partial, f"is over the limit of {MAX_REPLY_BYTES // 1024} KiB")
        self._log.write(self._partial)
        self._spilled += len(self._partial)
        self._partial = b""
        if self._spilled > MAX_LINE_BYTES:
            raise Fault("protocol", "wrote an endless line. End each line with a newline.")

    def _parse(self, line: bytes) -> Ready | Answer | None:
        if len(line) > MAX_REPLY_BYTES:
            self._note(line, f"is over the limit of {MAX_REPLY_BYTES // 1024} KiB")
            return None
        try:
            if line.isascii():  # msgspec doesn't check the text of fields that it skips.
                return _decode_answer(line)
        except (msgspec.DecodeError, RecursionError):
            pass
        # The slow way tells a bad reply from other output, and says what is wrong with it.
        if not line.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
            return None
        try:
            return self._interpret(json.loads(line.decode("utf-8-sig")))
        except UnicodeDecodeError:
            self._note(line, "is not UTF-8")
        except RecursionError:
            self._note(line, "is nested too deeply")
        except ValueError:
            self._note(line, "is not valid JSON")
        return None

    def _note(self, line: bytes, flaw: str) -> None:
        if _looks_like_a_reply(line[:MAX_REPLY_BYTES]):
            self._near_miss = f"sent a reply that {flaw}."

    def _interpret(self, fields: dict[str, Any]) -> Ready | Answer | None:
        if "action" not in fields:
            return Ready(fields.get("params")) if fields.get("type") == "ready" else None
        action, say = fields["action"], fields.get("say")
        if self._hosted and action == HOST_REPORT and fields.get("kind") in _HOST_FAULTS:
            raise Fault(fields["kind"], _text(fields.get("message")), _text(fields.get("detail")))
        name = action.strip(" !¡.").lower() if isinstance(action, str) else None
        if name not in ("bid", "dudo", "calza"):
            raise Fault(
                "protocol", f'sent the action {_shown(action)}. Use "bid", "dudo" or "calza".'
            )
        if not isinstance(say, str | None):
            raise Fault("protocol", f'sent {_shown(say)} for "say", which must be text.')
        answer = Answer(_whole(fields, "id"), name, say=say and _text(say))  # type: ignore[arg-type]
        if name == "bid":
            answer.quantity, answer.face = _whole(fields, "quantity"), _whole(fields, "face")
        return answer


def _looks_like_a_reply(line: bytes) -> bool:
    return line.lstrip().startswith(b"{") and any(
        word in line for word in (b'"action"', b"'action'", b'"id"', b'"ready"')
    )


def _whole(fields: dict[str, Any], key: str) -> int:
    if key not in fields:
        raise Fault("protocol", f'sent a reply without "{key}".')
    value = fields[key]
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise Fault("protocol", f'sent {_shown(value)} for "{key}", which must be a whole number.')


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "an array" if isinstance(value, list) else "an object"
    return json.dumps(value)[:40]


def _text(value: object) -> str:
    """Take text, less any half of a character, which JSON can spell but nothing could encode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
