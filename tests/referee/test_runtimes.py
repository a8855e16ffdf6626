"""What an ordinary Node.js or Java program does works in the sandbox."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.languages.registry import RUNTIMES
from arena.programs.runtimes import shortcoming
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from tests.support import ROOT, build_c, build_jar, need, play, write_bot

pytestmark = pytest.mark.usefixtures("sandbox")
STARTERS = ROOT / "sample_bots" / "starters"
# A module with one page of memory, which exports `add(a, b)` and that memory as `m`.
WASM = (
    "0061736d0100000001070160027f7f017f03020100050301000107"
    "0b02036164640000016d02000a09010700200020016a0b"
)


def node_starter(first):
    need("node")
    return write_bot(f"{first};\n{(STARTERS / 'starter.js').read_text()}", "bot.js")


def webassembly(then):
    need("node")
    if too_old := shortcoming(RUNTIMES["bot.js"]):
        pytest.skip(too_old)
    module = f"new WebAssembly.Module(Buffer.from('{WASM}', 'hex'))"
    return node_starter(f"const wasm = () => new WebAssembly.Instance({module}).exports; {then}")


def said(log):
    """Its lines, but for a warning that Node.js 26 now and then prints of a denied call."""
    return [line for line in log.splitlines() if "pthread_getschedparam" not in line]


def on_path(program, folder, monkeypatch):
    Path(folder, "bin").mkdir(parents=True)
    shutil.move(program, Path(folder, "bin/node"))
    monkeypatch.setenv("PATH", f"{Path(folder, 'bin').absolute()}{os.pathsep}{os.environ['PATH']}")


def test_java_reads_its_own_files_in_the_usual_ways():
    reading = """static { try {
        var data = java.nio.file.Path.of("data.txt");
        System.err.println(java.nio.file.Files.readString(data));
        System.err.println(java.nio.file.Files.lines(data).count());
        System.err.println(java.nio.file.Files.list(data.resolveSibling(".")).count());
        try (var file = java.nio.channels.FileChannel.open(data)) {
            var mode = java.nio.channels.FileChannel.MapMode.READ_ONLY;
            System.err.println((char) file.map(mode, 0, file.size()).get(1));
        }
    } catch (java.io.IOException error) { throw new RuntimeException(error); } }"""
    source = (STARTERS / "Starter.java").read_text().rstrip().removesuffix("}") + reading + "}"
    os.mkdir("entry")
    build_jar(source, "Starter").rename("entry/bot.jar")
    Path("entry/data.txt").write_text("dice")
    played = play(Path("entry"), games=1)
    assert (played.faults, played.log.split()) == ([], ["dice", "1", "2", "i"])


def test_node_runs_webassembly():
    bot = webassembly("const [a, b] = [wasm(), wasm()]; console.error(a.add(2, 3), b.m.grow(1600))")
    played = play(bot, games=1)
    assert (played.faults, said(played.log)) == ([], ["5 1"])


def test_webassembly_is_held_to_the_memory_limit():
    hog = "const { m } = wasm(); m.grow(2000); new Uint8Array(m.buffer).fill(1)"
    assert play(webassembly(hog), games=1, memory_mb=128).kinds == ["memory"]
    for asks, kind in (
        ("wasm().m.grow(3000)", "memory"),
        ("new WebAssembly.Memory({ initial: 3000 })", "memory"),
        ("new WebAssembly.Memory({ initial: misspelt })", "startup"),
    ):
        assert play(webassembly(asks), games=1, memory_mb=128).kinds == [kind]


def test_node_can_weigh_itself_and_no_other_process():
    first = f"""
        console.error(process.memoryUsage().rss > 1e7);
        for (const path of ["{os.getpid()}/stat", "self/environ", "self/mem", "self/maps"])
            try {{ require("fs").openSync(`/proc/${{path}}`); console.error(path); }} catch {{}}
    """
    played = play(node_starter(first), Path("bot.js"), games=1)
    assert [(seat.faults, said(seat.log)) for seat in played.result.seats] == [([], ["true"])] * 2


def test_a_node_that_lacks_the_newer_flags_still_plays(arena, monkeypatch):
    # A stand-in for Node.js 18, which refuses the flag as this does.
    older = build_c("""
        #include <stdio.h>
        #include <string.h>
        int main(int count, char **words) {
            while (--count) if (strstr(words[count], "trap-handler")) return 9;
            fputs("started", stderr);
        }
    """)
    on_path(older, "older", monkeypatch)
    assert play(write_bot("", "bot.js"), games=1).log == "started"
    assert "its bots can't use WebAssembly" in arena("doctor").stderr


def test_node_gets_the_built_in_modules_that_fedora_keeps_outside_it(monkeypatch):
    wanted = [
        "lib/node_modules/cjs-module-lexer/dist/lexer.js",
        "lib/node_modules_20/undici/loader.js",
        "share/node-22/icudata/icudt78l.dat",
    ]
    paths = [*wanted, "lib/node_modules/organisers-own/index.js"]
    for path in paths:
        write_bot("", f"usr/{path}")
    reads = (f'if (fopen("{Path("usr", one).absolute()}", "r")) puts("{one}");' for one in paths)
    stand_in = build_c(f"#include <stdio.h>\nint main(void) {{ {' '.join(reads)} }}")
    assert subprocess.check_output([stand_in.absolute()], text=True).split() == paths
    on_path(stand_in, "usr", monkeypatch)
    assert play(write_bot("", "bot.js"), games=1).log.split() == wanted


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.parametrize("content", [None, "not a program", "#!/bin/sh\necho $0; exit 1"])
@pytest.mark.parametrize("entry", ["bot.js", "bot.jar"])
def test_the_cause_of_a_broken_runtime_names_no_path(entry, content, sandboxed, monkeypatch):
    runtime, folder = RUNTIMES[entry], Path("installed/bin").resolve()
    folder.mkdir(parents=True)
    if content:
        (folder / runtime.binary).write_text(content)
        (folder / runtime.binary).chmod(0o700)
    monkeypatch.setenv("PATH", str(folder))
    with BotRunner(Limits(), sandboxed) as runner, pytest.raises(ArenaError) as raised:
        runner.require(runtime)
    assert runtime.name in raised.value.cause
    assert "/" not in raised.value.cause
