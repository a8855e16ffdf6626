"""Merges the workers' log records into the main process's log."""

import contextlib
import logging
import sys
from typing import Protocol

from multiprocessing_logging import MultiProcessingHandler

LOGGER = logging.getLogger("arena")
_FORMAT = "%(asctime)s %(processName)s %(levelname)s %(message)s"


class _LogFile(logging.FileHandler):
    """A log that can't be written is worth one warning, and never the run."""

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        self.setLevel(logging.CRITICAL + 1)
        with contextlib.suppress(OSError):
            self.close()
        LOGGER.warning(
            "%s can't be written, so the log ends here: %s", self.baseFilename, sys.exception()
        )


def log_to(path: str) -> None:
    handler = _LogFile(path, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter(_FORMAT))
    LOGGER.addHandler(handler)
    LOGGER.setLevel(logging.INFO)


class WorkerLog(Protocol):
    def attach(self) -> None:
        """Send the worker's records here. The worker calls it before it logs."""

    def abandon(self) -> None:
        """Stop waiting for records to be read. The worker calls it when nobody is left."""

    def started(self) -> None:
        """Let go of the worker's end. The main process calls it once the worker exists."""

    def close(self) -> None:
        """Stop reading. The main process calls it once the worker has ended."""


def open_worker_log(forks: bool) -> WorkerLog:
    paths = [each.baseFilename for each in LOGGER.handlers if isinstance(each, logging.FileHandler)]
    return _Merged() if forks and LOGGER.isEnabledFor(logging.INFO) else _Plain(paths)


class _Merged:
    """Each worker has a queue to itself: one killed in mid-record would jam a shared one."""

    def __init__(self) -> None:
        self._handler = MultiProcessingHandler("arena-log", sub_handler=_Relay())

    def attach(self) -> None:
        LOGGER.handlers = [self._handler]
        LOGGER.propagate = False

    def abandon(self) -> None:
        self._handler.queue.cancel_join_thread()

    def started(self) -> None:
        # With the worker as the only writer, its death ends the reading, even in mid-record.
        self._handler.queue._writer.close()

    def close(self) -> None:
        self._handler.close()


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        LOGGER.handle(record)


class _Plain:
    """Without fork, each worker appends to the same files itself."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = paths

    def attach(self) -> None:
        LOGGER.handlers = [logging.NullHandler()]
        for path in self._paths:
            log_to(path)

    def abandon(self) -> None:
        pass

    def started(self) -> None:
        pass

    def close(self) -> None:
        pass
