"""Keeps a process's output, up to a limit."""

# Enough for a start-up banner and a long traceback; small enough to keep for every match.
KEPT_BYTES = 8 * 1024


class Log:
    """Keeps the start and the end of what is written, and says how much it cut."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self.size = 0

    def write(self, data: bytes) -> None:
        self.size += len(data)
        room = KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT_BYTES:]

    def text(self) -> str:
        cut = self.size - len(self._head) - len(self._tail)
        gap = f"\n[… {cut:,} bytes cut …]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def since(self, size: int, limit: int = 2000) -> str:
        """Give the end of what was written after the log had reached `size`."""
        wanted = min(self.size - size, limit, KEPT_BYTES)
        return (self._head + self._tail)[-wanted:].decode(errors="replace") if wanted else ""
