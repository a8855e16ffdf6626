"""A bot that waits for input with its reply unflushed is told so, and no other slow bot is."""

import pytest

from arena.sandbox.waiting import waits_for_input
from tests.support import build_c, play

pytestmark = pytest.mark.usefixtures("sandbox")
READY = r"""puts("{\"type\":\"ready\"}")"""
TURN = f"{READY}; fflush(stdout); getline(&line, &size, stdin)"
DUDO = r"""puts("{\"id\":1,\"action\":\"dudo\"}")"""


def fault_of(after_hello, sandboxed=True, start_seconds=10):
    """The fault of a bot that does this, and then reads its input to the end."""
    bot = build_c(
        f"""
        #include <pthread.h>
        #include <stdio.h>
        #include <unistd.h>
        void *sleeper(void *_) {{ sleep(999); }}
        void *thinker(void *_) {{ for (;;); }}
        void *idler(void *_) {{ for (;;) pause(); }}
        int main(void) {{
            char *line = 0; size_t size = 0; pthread_t thread; int ends[2];
            getline(&line, &size, stdin); {after_hello};
            while (getchar() != EOF);
        }}
        """,
        "-pthread",
    )
    limits = {"move_seconds": 0.1, "start_seconds": start_seconds}
    (fault,) = play(bot, games=1, sandboxed=sandboxed, **limits).faults
    return fault


@pytest.mark.parametrize("sandboxed", [True, False])
def test_an_unflushed_reply_is_named_at_hello_and_at_a_turn(sandboxed):
    at_hello = fault_of(READY, sandboxed, start_seconds=0.2)
    at_a_turn = fault_of(f"{TURN}; pthread_create(&thread, 0, idler, 0); {DUDO}", sandboxed)
    assert (at_hello.kind, at_a_turn.kind) == ("startup", "timeout")
    for fault in (at_hello, at_a_turn):
        assert "sat waiting for input" in fault.message
        assert "flush" in fault.message


@pytest.mark.parametrize(
    "delay",
    [
        "sleeper(0)",
        "thinker(0)",
        "pipe(ends); read(ends[0], line, 1)",
        "pthread_create(&thread, 0, sleeper, 0)",
        "pthread_create(&thread, 0, thinker, 0)",
    ],
)
def test_a_bot_that_is_busy_or_asleep_is_only_late(delay):
    assert fault_of(f"{TURN}; {delay}").message == "seat0 took more than its 0.1 s to reply."


def test_a_process_that_cannot_be_seen_is_not_said_to_wait():
    assert not waits_for_input(2**31 - 1)
