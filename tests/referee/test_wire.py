"""Bots that speak the protocol themselves, well and badly."""

import json
import re

import pytest

from arena.perudo.rules import Rules
from tests.support import ROOT, TALKER, build_c, build_jar, need, play, write_bot

pytestmark = pytest.mark.usefixtures("sandbox")
STARTERS = ROOT / "sample_bots" / "starters"


def node_bot(on_turn="send(move)", start=""):
    """`move` is a legal reply, and `out` writes raw bytes."""
    need("node")
    source = f"""
        const fs = require("fs");
        const out = (data) => {{
          for (let rest = Buffer.from(data); rest.length; )
            try {{ rest = rest.subarray(fs.writeSync(1, rest)); }} catch (e) {{}}
        }};
        const send = (reply) => out(JSON.stringify(reply) + "\\n");
        {start}
        require("readline").createInterface({{ input: process.stdin }}).on("line", (line) => {{
          const turn = JSON.parse(line);
          if (turn.type === "hello") return console.error(line), send({{ type: "ready" }});
          const move = turn.bids.length
            ? {{ id: turn.id, action: "dudo" }}
            : {{ id: turn.id, action: "bid", quantity: 1, face: 2 }};
          {on_turn}
        }});
    """
    return write_bot(source, "wire.js")


def c_bot(on_turn, *flags):
    return build_c(
        f"""
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        void *rest(void *_) {{ for (;;) pause(); }}
        int main(void) {{
            char line[65536]; pthread_t thread;
            fgets(line, sizeof line, stdin); puts("{{\\"type\\":\\"ready\\"}}"); fflush(stdout);
            fgets(line, sizeof line, stdin); {on_turn};
        }}
        """,
        "-pthread",
        *flags,
    )


def test_the_messages_are_those_of_protocol_1():
    played = play(node_bot("if (turn.id <= 2) console.error(line); send(move)"), games=1)
    hello, first, second = map(json.loads, played.log.splitlines())
    rules = hello.pop("rules")
    assert hello == {
        "type": "hello",
        "protocol": 1,
        "seat": 0,
        "players": 2,
        "games": 1,
        "move_seconds": 1.0,
    }
    assert (
        " ".join(rules) == "dice max_players aces raise_by open_on_aces palifico calza table_talk"
    )
    assert " ".join(first) == (
        "type id game round seed dice dice_counts palifico bids legal calls finished bank_seconds"
    )
    assert " ".join(first["legal"][0]) == "face min max"
    (finished,) = second["finished"]
    assert " ".join(finished) == "game round palifico hands bids end"
    assert " ".join(finished["bids"][0]) == "seat quantity face"
    assert " ".join(finished["end"]) == "type seat count loser"
    assert finished["hands"][0] == first["dice"]


@pytest.mark.parametrize(
    "on_turn",
    [
        "console.log('thinking', { a: 1 }); send({ note: 1 }); send([1]); send(move)",
        "out(Buffer.from([255, 254, 10])); send({ ...move, extra: [{}], say: '¡olé!' })",
        "out('x'.repeat(1e6) + '\\n'); send(move)",
        "out(JSON.stringify(move) + '\\r\\n')",
        "for (const c of JSON.stringify(move) + '\\n') out(c)",
    ],
)
def test_other_output_goes_to_the_log(on_turn):
    assert play(node_bot(on_turn), games=1).faults == []


@pytest.mark.parametrize(
    ("on_turn", "kind", "words"),
    [
        ("for (;;) out('x'.repeat(65536))", "protocol", "line"),
        ("send({ ...move, say: 'x'.repeat(70000) })", "protocol", "64 KiB"),
        ("""out('{"action":' + '['.repeat(30000) + ']'.repeat(30000) + '}\\n')""", "protocol", ""),
        (
            """out(Buffer.from('{"action":"dudo","say":"\\xff"}\\n', 'latin1'))""",
            "protocol",
            "UTF-8",
        ),
        ("send(move); send(move)", "protocol", "wrong id"),
        ("send({ ...move, id: turn.id + 1 })", "protocol", "wrong id"),
        ("send({ action: 'dudo' })", "protocol", 'without "id"'),
        ("send({ id: turn.id, action: 'fold' })", "protocol", '"fold"'),
        ("send({ ...move, action: 'bid', quantity: true, face: 2 })", "protocol", "whole number"),
        ("send({ type: 'ready' })", "protocol", "ready"),
        ("out(JSON.stringify(move))", "protocol", "newline"),
        ("setTimeout(() => send(move), 2000)", "timeout", "0.5 s"),
        ("throw new Error('oops')", "crash", "of bot.js: Error: oops"),
    ],
)
def test_a_bad_reply_gets_the_right_fault(on_turn, kind, words):
    (fault,) = play(node_bot(on_turn), games=1, move_seconds=0.5).faults
    assert fault.kind == kind
    assert words in fault.message


def test_an_uncaught_error_in_node_is_told_with_its_line():
    (fault,) = play(node_bot(start="oops("), games=1).faults
    assert fault.kind == "startup"
    assert re.search(r"crashed at line \d+ of bot.js: SyntaxError", fault.message)
    assert "arena-" not in fault.detail


def test_an_uncaught_error_in_java_is_told_with_its_line():
    source = 'class A { public static void main(String[] a) {\n Integer.parseInt("x"); } }'
    (fault,) = play(build_jar(source, "A"), games=1).faults
    assert "crashed at line 2 of A.java: java.lang.NumberFormatException" in fault.message


def test_a_bot_that_never_reads_cannot_block_the_referee():
    # Two aces are always legal against this opponent, so it can play blind.
    deaf = build_c(r"""
        #include <stdio.h>
        int main(void) {
            puts("{\"type\":\"ready\"}");
            for (int id = 1;; id++)
                printf("{\"id\":%d,\"action\":\"bid\",\"quantity\":%d,\"face\":1}\n", id, 2);
        }
    """)
    opponent = "def play(view): return 'dudo' if view.bid else (1, 2)"
    played = play(deaf, opponent, games=60, rules=Rules(palifico="never"))
    assert played.faults == []
    assert played.result.seats[0].moves * 300 > 64 * 1024  # more than its pipe holds
    silent = build_c("int main(void) { for (;;) pause(); }")
    assert play(silent, games=1, start_seconds=0.2).kinds == ["startup"]


@pytest.mark.parametrize(
    ("on_turn", "kind"),
    [
        ("for (;;) pthread_create(&thread, 0, rest, 0)", "memory"),
        ("for (;;) memset(malloc(1 << 20), 1, 1 << 20)", "memory"),
        ("*(volatile int *)0 = 1", "crash"),
        ("abort()", "crash"),
        ("close(1); rest(0)", "timeout"),
        ("pthread_create(&thread, 0, rest, 0); pthread_exit(0)", "crash"),
    ],
)
def test_an_executable_is_held_to_the_same_limits(on_turn, kind):
    assert play(c_bot(on_turn), games=1, memory_mb=64, move_seconds=0.8).kinds == [kind]


def test_node_gets_a_memory_fault_for_its_heap_and_for_its_buffers():
    for hog in ("held.push(new Array(1e5).fill(0.5))", "held.push(Buffer.alloc(1e7, 1))"):
        bot = node_bot(f"for (const held = []; ; ) {hog}")
        assert play(bot, games=1, memory_mb=128, move_seconds=30).kinds == ["memory"]


@pytest.mark.parametrize(
    "hog",
    [
        "held.add(new long[100000])",
        "new Thread(java.util.concurrent.locks.LockSupport::park).start()",
    ],
)
@pytest.mark.slow
def test_java_gets_a_memory_fault_for_its_heap_and_for_its_threads(hog):
    source = f"""class Hog {{ public static void main(String[] a) {{
        for (var held = new java.util.ArrayList<long[]>(); ; ) {hog}; }} }}"""
    assert play(build_jar(source, "Hog"), games=1, memory_mb=128).kinds == ["memory"]


def test_a_bot_that_burns_cpu_between_turns_gains_nothing():
    # Its second thread counts for as long as it can, and each turn reports the CPU used so far.
    burner = node_bot(
        "console.error(process.cpuUsage(before).user / 1e6); send(move)",
        start="""new (require("worker_threads").Worker)("for (;;);", { eval: true });
                 const before = process.cpuUsage();""",
    )
    slow = "import time\ndef play(view):\n    time.sleep(0.25)\n    return sound(view)"
    played = play(burner, slow, games=1)
    assert played.faults == []
    opponents_time = played.result.seats[1].moves * 0.25
    assert float(played.log.split()[-1]) < opponents_time / 3


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.slow
def test_programs_that_their_authors_built_play_alike_and_without_a_fault(sandboxed):
    need("node")
    starters = [
        STARTERS / "starter.js",
        build_c((STARTERS / "starter.c").read_text()),
        build_jar((STARTERS / "Starter.java").read_text(), "Starter"),
    ]
    matches = [
        play(bot, TALKER, rules=Rules(table_talk=True), sandboxed=sandboxed) for bot in starters
    ]
    assert [match.faults for match in matches] == [[]] * 3
    assert len({tuple(match.result.games) for match in matches}) == 1
