import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena.errors import ArenaError, MachineError
from arena.languages.registry import LANGUAGES
from arena.programs import build
from arena.sandbox.tree import BuildLimits
from tests.builds.support import built, printed, refusal
from tests.support import need

pytestmark = pytest.mark.usefixtures("sandbox")

HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }'


def wrap_cc(monkeypatch, when_compiling):
    """Put first on PATH a `cc` that answers questions as the real one does, but can't compile."""
    Path("bin").mkdir()
    source = f"""
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        int main(int count, char **words) {{
            for (int i = 1; i < count; i++) if (!strcmp(words[i], "-c")) {{ {when_compiling} }}
            execv(words[0] = "{need("cc")}", words);
        }}
    """
    Path("bin/cc").write_bytes(built({"cc.c": source})["bot"])
    Path("bin/cc").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("abi", ["99", "1"])
@pytest.mark.parametrize("reads", ['#include "{}"', 'asm(".incbin \\"{}\\"");'])
def test_a_compiler_cannot_read_a_canary(monkeypatch, abi, reads):
    monkeypatch.setenv("_ARENA_MAX_ABI", abi)
    Path("canary").write_text('const char *secret = "tweet";')
    files = {"bot.c": f"{reads.format(Path('canary').absolute())}\nint main(void) {{}}"}
    error = refusal(files)
    assert "canary" in error.what
    assert "tweet" not in error.output
    assert b"tweet" in built(files, sandboxed=False)["bot"]


def test_a_folder_builds_without_its_tests_and_other_programs():
    files = {
        "src/my bot.c": """
            #include <math.h>
            #include <stdio.h>
            #include <time.h>
            #include <dice/odds.h>
            #include "table.c"
            int main(int count, char **words) {
                time_t unused;
                printf("%d %d %.0f", odds(), table(), cbrt(27 * count));
            }
        """,
        "src/time.h": "#error not the system's",
        "src/table.c": "int table(void) { return 2; }",
        "src/odds.c": "int odds(void) { return 1; }\n#ifdef TEST\nint main(void) {}\n#endif",
        "include/dice/odds.h": "int odds(void);",
        "tools/train.c": '#include "../src/odds.c"\nint main(void) {}',
        "tests/check.c": "#include <a_test_library.h>",
        "Makefile": "all:\n\tfalse",
    }
    assert printed(files) == "1 2 3"


@pytest.mark.parametrize("name", ["-o.c", "@x.c", "BOT.C"])
def test_no_name_is_taken_for_a_flag(name):
    assert printed({name: HELLO}) == "hello"


def test_a_build_gives_the_same_bytes_anywhere_and_from_two_threads(monkeypatch):
    source = "char *a[] = {__FILE__, __DATE__, __TIME__, __TIMESTAMP__};\nint main(void) {}"
    first = built({"bot.c": source})
    assert b"Jan  1 1970" in first["bot"]
    assert re.search(rb"Jan  1 00:00:00 (1970|2000)", first["bot"])
    Path("other place").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("other place").absolute()))
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(built, [{"bot.c": source}] * 2)) == [first, first]
    assert os.listdir("other place") == []


def test_an_error_comes_back_with_its_line():
    error = refusal({"src/bot.c": "#include <stdio.h>\nint puts(int);\nint main(void) {}"})
    assert error.what.startswith("does not compile: line 2 of src/bot.c: conflicting types")
    assert "stdio.h" in error.output


def test_the_linkers_error_has_a_line_too():
    error = refusal({"bot.c": "int odds(void);\nint main(void) {\nreturn odds() + 1; }"})
    assert error.what == "does not compile: line 3 of bot.c: undefined reference to `odds'"


def test_a_limit_is_the_entrys_fault(monkeypatch):
    assert "once built" in refusal({"bot.c": HELLO}, max_bytes=1000).what
    monkeypatch.setattr(build, "LIMITS", BuildLimits(written_mb=4))
    error = refusal({"bot.c": 'asm(".fill 9000000, 1, 1");' + "\n" + HELLO}, max_bytes=1000)
    assert error.what == "made its compiler write more than 4 MB"


def test_an_entry_cannot_pass_its_error_off_as_the_machines():
    error = refusal({"bot.c": "#error Killed signal terminated program: No space left on device"})
    assert "line 1 of bot.c" in error.what


def test_a_missing_compiler_is_the_arenas_failure(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ArenaError, match="The C compiler is not installed here"):
        build.build(LANGUAGES["c"], {"bot.c": b"?"}, "bot.c", sandboxed=True, max_bytes=1)
    obstacles = {key: build.obstacle(one, sandboxed=True) for key, one in LANGUAGES.items()}
    assert [key for key, obstacle in obstacles.items() if not obstacle] == ["python"]


def test_a_broken_compiler_is_not_blamed_on_the_entry(monkeypatch):
    need("cc")
    assert build.obstacle(LANGUAGES["c"], sandboxed=True) is None
    wrap_cc(monkeypatch, 'puts("bot.c:1:1: error: broken"); return 1;')
    with pytest.raises(ArenaError) as raised:
        built({"bot.c": HELLO})
    assert (type(raised.value), raised.value.cause) == (
        ArenaError,
        "The C compiler does not work here",
    )
    assert "broken" in build.obstacle(LANGUAGES["c"], sandboxed=True).hint


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("cc: fatal error: Killed signal terminated program cc1", "Something outside"),
        ("as: can't write 0.o: No space left on device", "The disk filled up"),
    ],
)
def test_the_machines_failure_is_not_blamed_on_the_entry(monkeypatch, said, cause):
    wrap_cc(monkeypatch, f'puts("{said}"); return 1;')
    with pytest.raises(MachineError, match=cause):
        built({"bot.c": HELLO})
