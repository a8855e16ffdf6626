"""The manual's examples run, and show what it says they show."""

import configparser
import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from arena.perudo.moves import Round
from arena.protocol import Hello, Turn
from tests.docs.pages import PAGES, blocks, save_files
from tests.tournament.runs import finish

TESTED_APART = ("README.md", "class.md")


def run_commands(name, script):
    save_files(name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run(
        ["sh", "-exc", script], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [page.name for page in PAGES if page.name not in TESTED_APART and blocks(page.name, "sh")],
)
def test_commands_succeed_in_order(name, sandbox):
    script = "".join(blocks(name, "sh"))
    promised = re.findall(r"^arena compare .*# (\w+)$", script, re.MULTILINE)
    printed = run_commands(name, script)
    assert re.findall(r"^\S+ is (better|worse) than ", printed, re.MULTILINE) == promised


@pytest.mark.parametrize("part", ["serve --port 0", "ladder"])
@pytest.mark.slow
def test_the_systemd_unit_gets_the_shells_path_and_takes_a_stop_for_a_success(part, sandbox):
    home, path = os.getcwd(), f"/a folder{os.pathsep}{os.environ['PATH']}"
    (script,) = blocks("hosting.md", "bash")
    subprocess.run(["sh", "-ec", script], env={"HOME": home, "PATH": path}, check=True)
    unit = configparser.ConfigParser(interpolation=None)
    written = Path(".config/systemd/user/arena@.service").read_text()
    unit.read_string(written.replace("%h", home).replace("%i", part))
    unit.read(Path(".config/systemd/user").glob(f"arena@{part}.service.d/*.conf"))
    service = unit["Service"]
    assert (service.getint("Nice", 0) > 0) == (part == "ladder")
    assert shlex.split(service["Environment"]) == [f"PATH={path}"]

    Path("arena").symlink_to(sys.prefix)
    os.mkdir(service["WorkingDirectory"])
    with contextlib.chdir(service["WorkingDirectory"]):
        save_files("contest.md")
        run = subprocess.Popen(
            shlex.split(service["ExecStart"]), env={"PATH": path}, stderr=subprocess.PIPE, text=True
        )
    run.stderr.readline()
    run.terminate()
    finish(run, status=int(service["SuccessExitStatus"]))


@pytest.mark.slow
def test_the_readmes_commands_give_its_table(sandbox):
    (table,) = blocks("README.md", "text")
    seed = re.search(r"^Seed: (.+)$", table, re.MULTILINE)[1]
    script = "".join(blocks("README.md", "sh")).replace("tournament", f"tournament --seed {seed}")
    shown = re.sub(r"^Submitted .*\n", "", run_commands("README.md", script), flags=re.MULTILINE)
    assert shown.splitlines()[:3] == table.splitlines()[:3]
    # On another processor the champion's network may round a rare move the other way.
    assert ratings_in(shown) == pytest.approx(ratings_in(table), abs=0.3)


def ratings_in(table):
    rows = (line.split() for line in table.split("\n\n")[1].splitlines()[2:])
    return {name: float(rating) for _, name, *_, rating, _ in rows}


def test_the_protocol_examples_are_what_the_arena_writes():
    hello, _, turn, _, finished = blocks("protocol.md", "json")
    for example, kind in ((hello, Hello), (turn, Turn[Round]), (finished, Round)):
        written = msgspec.json.encode(msgspec.json.decode(example, type=kind))
        assert json.loads(written) == json.loads(example)
