"""What a bot can import, in the real sandbox."""

import fcntl
import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from arena.errors import ArenaError, MachineError
from arena.programs.program import Program, pack
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox import packages
from arena.sandbox.linux import launcher
from arena.sandbox.process import MB
from tests.support import PLAIN, play, write_bot

pytestmark = pytest.mark.usefixtures("sandbox")

ATTEMPT = """
def attempt(deed):
    try:
        deed()
    except (ImportError, OSError, RuntimeError):
        return "no"
    return "yes"
"""
# Says whether it was imported by the process that asks, or by its template.
WITNESS = (
    "import os\nPID = os.getpid()\nwhere = lambda: 'bot' if PID == os.getpid() else 'template'\n"
)


def says(source, *listed, **options):
    bot = source if isinstance(source, Path) else f"{source}\n{PLAIN}"
    played = play(bot, games=1, packages=listed, **options)
    assert played.faults == []
    return played.log.split()


def test_a_bot_gets_the_listed_packages_with_their_dependencies_and_nothing_else(site):
    needs = ["single>=1.*", "cloud-one[fast]", "winonly; os_name == 'x'", "opt; extra == 'all'"]
    files = {"learn/__init__.py": "", "learn/trees.py": "", "kit_learn.libs/blas.so.3": ""}
    site.install("kit-learn", {**files, "../bin/learn": ""}, "2.5", needs)
    site.install("cloud-one", {"cloud/one/__init__.py": ""}, needs=["speed; extra == 'fast'"])
    site.install("cloud-two", {"cloud/two/__init__.py": ""})
    for name in ("single", "speed", "winonly", "opt", "beside"):
        site.module(name, "")
    allowed = [
        *(f"__import__({name!r})" for name in ("learn.trees", "single", "cloud.one", "speed")),
        "open('kit_learn.libs/blas.so.3')",
        "version('Kit.Learn').index('2.5')",
    ]
    denied = [
        *(f"__import__({name!r})" for name in ("beside", "cloud.two", "winonly", "opt", "click")),
        *(f"open({path!r})" for path in ("beside.py", "cloud/two/__init__.py", "../bin/learn")),
        "open('beside-1.0.dist-info/METADATA')",
        "version('beside')",
        "os.listdir()",
    ]
    source = f"import os\nfrom importlib.metadata import version\nos.chdir({str(site.folder)!r})"
    source += ATTEMPT + "".join(f"print(attempt(lambda: {deed}))\n" for deed in allowed + denied)
    assert says(source, "kit-learn") == ["yes"] * len(allowed) + ["no"] * len(denied)


def test_real_distributions_with_a_single_file_and_with_compiled_code():
    source = "import trueskill, six, psutil\nprint(six.__name__, trueskill.Rating().mu)"
    assert says(source, "psutil", "trueskill") == ["six", "25.0"]


def test_an_installation_that_lists_no_files_is_found_by_its_names(site):
    for name, files in {
        "scikit-learn": {"sklearn/__init__.py": ""},
        "protobuf": {"google/protobuf/__init__.py": "", "google/other/__init__.py": ""},
    }.items():
        info = site.install(name, files)
        (info / "RECORD").unlink()
    (info / "top_level.txt").write_text("google\n")
    found = packages.find(["protobuf", "scikit-learn"]).values()
    assert [package.public_modules for package in found] == [["google.protobuf"], ["sklearn"]]


def test_only_a_bot_that_uses_a_package_holds_it_and_it_is_imported_beforehand(site):
    site.module("large", f"{WITNESS}HELD = b'x' * 60_000_000")
    write_bot("import large", "idle/train.py")
    idle = write_bot(PLAIN, "idle/bot.py").parent
    user = f"import large\nprint(large.where())\n{PLAIN}"
    using, other = play(user, idle, games=1, packages=("large",)).result.seats
    assert using.log == "template\n"
    assert other.peak_bytes < 50 * MB < using.peak_bytes


def test_a_bots_own_module_comes_first_but_its_folder_of_data_does_not(site):
    site.module("helper", "WHOSE = 'installed'")
    site.module("tool", "from helper import WHOSE", needs=["helper"])
    for folder, file in (("module", "helper.py"), ("data", "helper/weights.txt")):
        write_bot("WHOSE = 'own'", f"{folder}/{file}")
        write_bot(
            f"import helper, tool\nprint(helper.WHOSE, tool.WHOSE)\n{PLAIN}", f"{folder}/bot.py"
        )
    with BotRunner(Limits(packages=("helper", "tool")), sandboxed=True) as runner:
        assert says(Path("module"), runner=runner) == ["own", "own"]
        assert says(Path("data"), runner=runner) == ["installed", "installed"]


def test_a_package_is_confined_while_a_template_imports_it(site):
    secret = write_bot("secret", "secret.txt").absolute()
    deeds = [
        f"open({str(secret)!r}).close()",
        f"open({str(secret.with_name('note'))!r}, 'w').close()",
        "mmap.mmap.__base__(-1, 4096)",  # the library's own, whose memory is shared
        "threading.Thread(target=int).start()",
        "socket.socket().close()",
    ]
    attempts = ", ".join(f"attempt(lambda: {deed})" for deed in deeds)
    site.module("nosy", f"{WITNESS}{ATTEMPT}import mmap, socket, threading\nDONE = [{attempts}]")
    source = "import nosy\nprint(nosy.where(), *nosy.DONE)"
    assert says(source, "nosy") == ["template", *["no"] * len(deeds)]
    assert not list(site.folder.rglob("*.pyc"))


def test_a_package_works_as_if_the_bot_had_imported_it(site):
    local = "import decimal, threading\nL = threading.local()\nL.x = decimal.getcontext().prec = 7"
    site.module("local", WITNESS + local)
    site.module("reader", f"{WITNESS}FILE = open(__file__)")
    site.module("alarm", f"{WITNESS}import signal\nsignal.signal(signal.SIGALRM, print)")
    with BotRunner(Limits(packages=("alarm", "local", "reader")), sandboxed=True) as runner:
        for name, asked, answer in (
            ("local", "local.L.x, local.decimal.getcontext().prec", "template 7 7"),
            ("reader", "reader.FILE.read(6)", "bot import"),
            ("alarm", "", "bot"),
        ):
            source = f"import {name}\nprint({name}.where(), {asked})"
            assert says(source, runner=runner) == answer.split()


def test_a_package_that_uses_numpy_draws_the_same_numbers_in_each_process(site):
    site.module("dice", "def roll():\n import numpy\n return numpy.random.rand()", needs=["numpy"])
    assert says("import dice\nprint(dice.roll())", "dice") == ["0.5488135039273248"]


def test_templates_are_few_and_none_is_ended_under_a_bot(site, monkeypatch):
    monkeypatch.setattr(launcher, "_KEPT_PRELOADS", 1)
    names = ("a", "b", "c")
    for name in names:
        site.module(name, "")
    bots = [f"import {name}\n{PLAIN}" for name in names]
    others = set(psutil.Process().children())
    with BotRunner(Limits(packages=names), sandboxed=True) as runner:
        assert play(*bots[:2], games=1, runner=runner).faults == []
        assert play(bots[2], bots[2], games=1, runner=runner).faults == []
        assert len(set(psutil.Process().children()) - others) == 1


def test_a_package_carries_no_note_to_the_next_match(site):
    site.install("kit", {"kit/__init__.py": "NOTES = []", "kit/late.py": "", "kit/data/table": "x"})
    for path in [*site.folder.rglob("*")]:
        os.utime(path, (time.time() - 3 * 86_400,) * 2)
    time.sleep(0.02)  # The kernel's clock for files is coarse.
    source = f"""{ATTEMPT}
import os, kit
os.chdir({str(site.folder)!r})
paths = ["kit", "kit/late.py", "kit/data", "kit/data/table", "kit-1.0.dist-info/RECORD"]
look = lambda: print(hash(tuple(os.stat(path).st_atime_ns for path in paths)), len(kit.NOTES))
look()
import kit.late, time
time.sleep(0.02)
for path in paths:
    os.listdir(path) if os.path.isdir(path) else open(path).read()
assert attempt(lambda: os.utime(paths[1])) == attempt(lambda: open(paths[3], "r+")) == "no"
look()
kit.NOTES.append("sixes")
"""
    with BotRunner(Limits(packages=("kit",)), sandboxed=True, duplicate_deals=True) as runner:
        first, second = (says(source, runner=runner) for _ in range(2))
    assert first == second == [first[0], "0"] * 2
    assert not list(site.folder.rglob("*.pyc"))


def test_a_lock_on_a_packages_file_is_not_held_against_anyone(site):
    site.module("kit", "")
    source = f"""{ATTEMPT}
import fcntl, kit
file = open(kit.__file__)
print(attempt(lambda: fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)))"""
    with BotRunner(Limits(packages=("kit",)), sandboxed=True) as runner:
        alone = says(source, runner=runner)
        with open(site.folder / "kit.py") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            assert says(source, runner=runner) == alone


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_package_that_cannot_be_imported_is_no_bots_fault(site, sandboxed, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site.folder))
    site.module("broken", "raise OSError('no libfoo.so')")
    with pytest.raises(MachineError, match=r"broken can't be imported by a bot here.*no libfoo"):
        play(f"import broken\n{PLAIN}", packages=("broken",), sandboxed=sandboxed)


def test_a_bot_cannot_blame_the_machine_by_importing_a_broken_corner(site):
    site.install("kit", {"kit/__init__.py": "", "demos.py": "import os; os.abort()"})
    assert play(f"import kit, demos\n{PLAIN}", games=1, packages=("kit",)).kinds == ["startup"]


@pytest.mark.parametrize(
    "change", [lambda s: s.remove("base"), lambda s: s.install("base", version="2")]
)
def test_a_change_in_mid_run_is_no_bots_fault(site, change):
    site.install("base")
    site.install("kit", needs=["base"])
    with BotRunner(Limits(packages=("kit",)), sandboxed=True) as runner:
        says("import base", runner=runner)
        change(site)
        for source in ("import base", f"{ATTEMPT}attempt(lambda: __import__('base'))"):
            with pytest.raises(MachineError, match="base was upgraded or removed"):
                says(source, runner=runner)


def test_what_is_wrong_with_the_list_is_said_without_a_path(site):
    site.install("kit", needs=["absent"])
    (site.install("mine") / "direct_url.json").write_text('{"dir_info": {"editable": true}}')
    (site.folder / "gone-1.0.dist-info").mkdir()
    for name, words in {
        "gone": "The package gone is not installed here; install it",
        "sklearn": "list it as scikit-learn",
        "kit": "kit needs absent, which is not installed",
        "mine": "install it without -e",
    }.items():
        with pytest.raises(ArenaError, match=words) as raised:
            packages.find([name])
        assert "/" not in str(raised.value)


def test_only_a_linux_executable_is_kept_to_linux(monkeypatch):
    with BotRunner(Limits(), sandboxed=False) as runner:
        monkeypatch.setattr(sys, "platform", "darwin")
        runner.install(Program("mach-o", "bot", "bot"), pack({"bot": b"\xcf\xfa\xed\xfe"}))
        with pytest.raises(ArenaError, match="can only play on Linux"):
            runner.install(Program("elf", "bot", "bot"), pack({"bot": b"\x7fELF"}))
