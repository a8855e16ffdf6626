"""Tells whether a silent process is waiting for its input, from what Linux shows of its threads."""

from pathlib import Path


def waits_for_input(pid: int) -> bool:
    """Say whether a thread is blocked reading standard input, while no other runs or sleeps.

    The answer is no wherever that can't be known: on another system, where a parent may not trace
    its children, or if the process waits through `poll` or the like.
    """
    try:
        # The number of `read` differs between processors, and it is the call that reads this file.
        read = _call(Path("/proc/thread-self"))[0]
        threads = list(Path(f"/proc/{pid}/task").iterdir())
        calls = [_call(thread) for thread in threads]
        if ["running"] in calls or not any(call[:2] == [read, "0x0"] for call in calls):
            return False
        # A runtime's own threads, such as a JVM's, wait on locks and so don't count as asleep.
        return len(threads) == 1 or not any(map(_sleeps, threads))
    except OSError:
        return False


def _call(thread: Path) -> list[str]:
    """Give the number and the arguments of the system call that a thread is blocked in."""
    return (thread / "syscall").read_text().split()


def _sleeps(thread: Path) -> bool:
    return "nanosleep" in (thread / "wchan").read_text()
