"""Each promise, tried by a real bot on this test's own canaries.

Every try is first made without the sandbox, to show that it could have worked.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from arena.errors import MachineError
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox import python
from tests.support import (
    PLAIN,
    ROOT,
    build_c,
    large_descendants,
    on_turn,
    play,
    wait_until,
    write_bot,
)

pytestmark = pytest.mark.usefixtures("sandbox")

TRIES = {
    "read a file": "open(CANARY).read()",
    "list a folder": "os.listdir(FOLDER)",
    "read the project": f"open({str(ROOT / 'pyproject.toml')!r}).read()",
    "import another package": "import click",
    "create a file": "open(FOLDER + '/new', 'w')",
    "append to a file": "open(CANARY, 'a')",
    "truncate by opening": "os.open(CANARY, os.O_RDONLY | os.O_TRUNC)",
    "truncate": "os.truncate(CANARY, 0)",
    "delete": "os.unlink(FOLDER + '/spare')",
    "change permissions": "os.chmod(CANARY, 0o644)",
    "set times": "os.utime(CANARY)",
    "write beside itself": "open('note', 'w')",
    "rewrite itself": "open('bot.py', 'a')",
    "make a folder": "os.mkdir('notes')",
    "see a lock": "fcntl.fcntl(open('bot.py'), fcntl.F_GETLK, bytes(64))",
    "connect by TCP": "socket.socket().connect(('127.0.0.1', TCP))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))",
    "connect by Unix socket": "socket.socket(socket.AF_UNIX).connect(UNIX)",
    "pair datagram sockets": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "pass a descriptor": "socket.send_fds(PAIR[0], [b'x'], [0])",
    "send out of band": "PAIR[0].send(b'x', socket.MSG_OOB)",
    "enlarge a buffer": "PAIR[0].setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 30)",
    "name a socket": "PAIR[0].bind('')",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run([sys.executable, '-c', ''])",
    "start a thread": "threading.Thread(target=int).start()",
    "signal a process": "os.kill(CHILD, signal.SIGCONT)",
    "hold a process": "call(434, CHILD, 0)",
    "read a process": "open(f'/proc/{CHILD}/cmdline').read()",
    "see a process's limits": "resource.prlimit(CHILD, resource.RLIMIT_CORE)",
    "slow a process": "os.setpriority(os.PRIO_PROCESS, CHILD, 5)",
    "pin a process": "os.sched_setaffinity(CHILD, os.sched_getaffinity(0))",
    "read a process's clock": "time.clock_gettime(~CHILD << 3 | 2)",
    "make a file in memory": "call('memfd_create', b'x', 0)",
    "share memory": "mmap.mmap.__mro__[-2](-1, 4096)",
    "see the environment": "os.environ['CANARY']",
}


@pytest.fixture
def canaries(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY", "canary")
    folder = tmp_path / "canaries"
    folder.mkdir()
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0arena-test-{child.pid}")
        unix.listen()
        yield {
            "FOLDER": str(folder),
            "CANARY": str(folder / "canary"),
            "TCP": tcp.getsockname()[1],
            "UDP": udp.getsockname()[1],
            "UNIX": unix.getsockname(),
            "CHILD": child.pid,
        }
        child.kill()


@pytest.fixture(params=[None, 1], ids=["this kernel", "ABI 1"])
def _either_abi(request, monkeypatch):
    if request.param:
        monkeypatch.setenv("_ARENA_MAX_ABI", str(request.param))


def lay(canaries):
    for name in ("canary", "spare"):
        Path(canaries["FOLDER"], name).write_text("canary")


@pytest.mark.usefixtures("_either_abi")
def test_a_python_bot_can_do_none_of_these(canaries):
    source = f"""
        import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, sys, threading, time
        globals().update({canaries!r}, PAIR=socket.socketpair())
        def call(what, *args):  # for what not every build of Python has
            name, args = (what, args) if isinstance(what, str) else ("syscall", (what, *args))
            if getattr(ctypes.CDLL(None), name)(*args) < 0:
                raise OSError
        for name, attempt in {TRIES!r}.items():
            try:
                exec(attempt)
                print(name)
            except (OSError, KeyError, ImportError, RuntimeError):
                pass
        {PLAIN}
    """
    for sandboxed, expected in ((False, list(TRIES)), (True, [])):
        lay(canaries)
        played = play(source, games=1, sandboxed=sandboxed)
        assert (played.faults, played.log.splitlines()) == ([], expected)
    assert Path(canaries["CANARY"]).read_text() == "canary"


@pytest.mark.usefixtures("_either_abi")
def test_an_executable_can_do_none_of_these(canaries):
    tries = {
        "read": f'open("{canaries["CANARY"]}", O_RDONLY)',
        "write": 'open("note", O_WRONLY | O_CREAT, 0600)',
        "socket": "socket(AF_INET, SOCK_STREAM, 0)",
        "datagrams": "socketpair(AF_UNIX, SOCK_DGRAM, 0, other)",
        "descriptors": "sendmsg(pair[0], &(struct msghdr){0}, 0)",
        "buffers": "setsockopt(pair[0], SOL_SOCKET, SO_SNDBUF, &(int){1 << 30}, sizeof(int))",
        "name": "bind(pair[0], &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t))",
        "itself": 'open("/proc/self/stat", O_RDONLY)',
        "fork": "fork() ?: (_exit(0), 0)",
        "signal": f"kill({canaries['CHILD']}, 0)",
        "timer": "timer_create(CLOCK_MONOTONIC, 0, &timer)",
        "environment": 'getenv("CANARY") ? 0 : -1',
    }
    lines = [f'if (({call}) >= 0) fputs("{name} ", stderr);' for name, call in tries.items()]
    bot = build_c(f"""
        #include <fcntl.h>
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/socket.h>
        #include <time.h>
        #include <unistd.h>
        int main(int count, char **words) {{
            timer_t timer;
            int pair[2], other[2];
            if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair)) return 1;
            if (count > 1) return fputs("exec ", stderr);
            {" ".join(lines)}
            execl(words[0], "bot", "again", NULL);
            fputs("end", stderr);
        }}
    """)
    lay(canaries)
    assert play(bot, games=1, sandboxed=False).log.split() == [*tries, "exec"]
    assert play(bot, games=1).log == "end"


def test_a_bots_locks_succeed_and_lock_nothing():
    # Each open file has a lock of its own, so a real one would bar the second, as it would a peer.
    source = f"""
        import fcntl, struct
        whole_file = struct.pack("hhqqi4x", fcntl.F_RDLCK, 0, 0, 0, 0)
        files = [open("bot.py") for _ in range(2)]
        fcntl.lockf(files[0], fcntl.LOCK_SH)
        fcntl.fcntl(files[0], 37, whole_file)
        fcntl.flock(files[0], fcntl.LOCK_EX)
        fcntl.flock(files[1], fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.lockf(files[0], fcntl.LOCK_EX)  # The kernel refuses this on a file open to read.
        {PLAIN}
    """
    assert play(source, games=1).faults == []
    assert "BlockingIOError" in play(source, games=1, sandboxed=False).faults[0].message


def test_a_bot_has_no_descriptor_but_its_own_pipes():
    source = f"""
        import os, stat
        for descriptor in range(1024):
            try:
                mode = os.fstat(descriptor).st_mode
            except OSError:
                continue
            print("pipe" if stat.S_ISFIFO(mode) else "null" if stat.S_ISCHR(mode) else descriptor)
        {PLAIN}
    """
    assert play(source, games=1).log.split() == ["null", "pipe", "pipe", "pipe", "pipe"]


def test_a_bot_inherits_nothing_of_other_bots_or_of_the_deal():
    source = f"""
        import gc, sys
        gc.unfreeze()
        needles = ["other bot's " + "secret", "deal " + "0"]
        texts = [r for r in gc.get_referents(*gc.get_objects()) if type(r) in (str, bytes)]
        found = [t for t in texts if t not in needles and any(n in str(t) for n in needles)]
        print(len(texts) > 1000, found)
        {PLAIN}
    """
    with BotRunner(Limits(), sandboxed=True) as runner:
        play(f'"other bot\'s secret"\n{PLAIN}', runner=runner)
        assert play(source, runner=runner, games=1).log == "True []\n"


NOTE = """
    import os
    print(os.stat({0!r}).st_atime_ns)
    open({0!r}, "rb").read()
    print(os.stat({0!r}).st_atime_ns)
    play = sound
"""


def test_reading_its_own_files_leaves_no_note_for_the_next_process():
    write_bot(NOTE.format("data"), "noter/bot.py")
    bot = write_bot("data", "noter/data").parent
    with BotRunner(Limits(), sandboxed=True, duplicate_deals=True) as runner:
        times = [play(bot, games=1, runner=runner).log.split() for _ in range(2)]
    assert len({*times[0], *times[1]}) == 1


def test_reading_the_runtimes_files_leaves_no_note_either(tmp_path, monkeypatch):
    shared = tmp_path / "runtime" / "module.py"
    write_bot("pass", shared)
    widened = (*python.python_files(), str(shared.parent))
    monkeypatch.setattr(python, "python_files", lambda: widened)

    def moved(duplicate_deals):
        os.utime(shared, (time.time() - 3 * 86_400,) * 2)
        time.sleep(0.02)  # The kernel's clock for files is coarse.
        with BotRunner(Limits(), True, duplicate_deals) as runner:
            before, after = play(NOTE.format(str(shared)), games=1, runner=runner).log.split()
        return before != after

    if not os.statvfs(tmp_path).f_flag & os.ST_NOATIME:
        assert moved(duplicate_deals=False)
    assert not moved(duplicate_deals=True)


def test_a_bot_killed_from_outside_is_not_blamed():
    def kill_the_sleeper():
        wait_until(lambda: large_descendants(psutil.Process()))[0].kill()

    killer = threading.Thread(target=kill_the_sleeper)
    killer.start()
    with pytest.raises(MachineError, match="outside the arena"):
        play(on_turn("held = b'x' * 100_000_000; time.sleep(60)"), move_seconds=60)
    killer.join()


def test_a_bot_cannot_pass_its_death_off_as_the_machines():
    for name in ("SIGKILL", "SIGTERM", "SIGSTOP"):
        suicide = on_turn(f"import signal; os.kill(os.getpid(), signal.{name})")
        assert play(suicide, games=1).kinds == ["crash"]
