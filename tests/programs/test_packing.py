"""Entries as people pack them: archives, notebooks, other names, and what their tools leave."""

import gzip
import io
import json
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from arena.programs.submission import RefusedError, default_name, read_source, read_submission
from tests.support import PLAIN, ROOT, SOUND, need, play

PLAY = "def play(view):\n    return 'dudo' if view.bid else view.legal_bids[0]\n"
C_MAIN = "int main(void) {\n}\n"
NODE = "process.stdin.resume();\n"


def folder(files, name="mine"):
    for path, content in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def tarred(path, name="mine.tar.gz", mode="w:gz"):
    with tarfile.open(name, mode) as archive:
        archive.add(path)
    return Path(name)


def zipped(path):
    with zipfile.ZipFile("mine.zip", "w") as archive:
        for inner in path.rglob("*"):
            archive.write(inner)
    return Path("mine.zip")


def refusal(path, *limit):
    with pytest.raises(RefusedError) as refused:
        read_source(path, *limit)
    return str(refused.value)


def notebook(*cells, **more):
    listed = [{"cell_type": "markdown", "source": ["def play(", "is the idea"]}]
    listed += [{"cell_type": "code", "source": cell.splitlines(True), **more} for cell in cells]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4})


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"bot.py": "", "main.py": PLAY, "src/bot.c": C_MAIN}, "bot.py"),
        ({"agent.py": PLAY, "train.py": "from agent import play", "README.md": ""}, "agent.py"),
        ({"main.py": "from v2 import (\n play,\n)", "v1.py": PLAY, "v2.py": PLAY}, "main.py"),
        ({"main.py": "import agent\nagent.play(None)", "agent.py": PLAY}, "agent.py"),
        ({"src/bot.py": PLAY, "old/v1.py": PLAY, "README.md": ""}, "src/bot.py"),
        ({"a.py": PLAY, "test_a.py": PLAY, "tests/fake.py": PLAY, "conftest.py": PLAY}, "a.py"),
        ({"a.py": PLAY.replace("(", " (", 1), "b.py": ""}, "a.py"),
        ({"a.ipynb": notebook(PLAY), "Untitled.ipynb": "", "README": ""}, "bot.py"),
        ({"src/k/a.py": PLAY, "build/lib/k/a.py": PLAY, "README": ""}, "src/k/a.py"),
        ({"a.py": PLAY, "train.py": "def play(one, other): pass"}, "a.py"),
        ({"main.cpp": C_MAIN, "b/CMakeFiles/3/Id.c": C_MAIN}, "main.cpp"),
        ({"Main.java": "void main(", "Mine.java": r'void main( "{\"ready\"}"'}, "Mine.java"),
        ({"a.py": PLAY.encode("utf-16"), "b.py": ""}, "a.py"),
        ({"a.py": PLAY, "tries.ipynb": notebook(PLAY)}, "a.py"),
        ({"a.py": "class Bot: pass", "test_a.py": "", "README": ""}, "a.py"),
        ({"bot.c": "void play(void) {}", "main.c": C_MAIN, "plot.py": ""}, "main.c"),
        ({"bot.cpp": C_MAIN, "tools/tune.cpp": C_MAIN, "bot": b"\xcf\xfa\xed\xfe"}, "bot.cpp"),
        ({"src/main.rs": "fn main() {}", "build.rs": "fn main() {}"}, "src/main.rs"),
        ({"go.mod": "", "cmd/x/x.go": "func main() {}", "x_test.go": "func main("}, "cmd/x/x.go"),
        ({"pom.xml": "", "src/a/A.java": "void main(", "target/a.jar": ""}, "src/a/A.java"),
        ({"index.js": "import x", "wire.js": NODE, "node_modules/x/main.js": NODE}, "index.js"),
        ({"src/me.ts": NODE, "dist/me.js": NODE}, "src/me.ts"),
        ({"player": b"\x7fELF", "libfast.so.1": b"\x7fELF", "train.py": ""}, "player"),
    ],
)
def test_the_main_file_is_found_where_only_one_can_be_meant(files, main):
    assert read_source(folder(files)).main == main


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"bot.py": PLAY, "bot.js": NODE}, "more than one entry point (bot.js and bot.py)"),
        ({"v1.py": PLAY, "new/v2.py": PLAY}, "more than one entry point (new/v2.py and v1.py)"),
        ({"a.py": PLAY, "main.c": C_MAIN}, "more than one entry point (a.py and main.c)"),
        ({"a.ipynb": notebook(PLAY), "b.ipynb": notebook(PLAY)}, "(a.ipynb and b.ipynb)"),
        ({"a.py": "", "b.py": ""}, "none of a.py and b.py defines play or main"),
        ({"report.pdf": "", "notes.txt": ""}, "holds only notes.txt and report.pdf"),
        ({".git/config": ""}, "holds no files"),
        ({"a.ipynb": notebook(PLAY, "%%writefile data"), "data/x": ""}, "holds 'data' twice"),
        ({"a.ipynb": notebook(PLAY, f"%%writefile {'骰' * 90}")}, "path is too long"),
        ({"a.ipynb": notebook(PLAY, *(f"%%file f{n}" for n in range(1000)))}, "1,000 files"),
        ({"a.ipynb": notebook(PLAY, *"x" * 5000)}, "more than 5,000 cells"),
        ({"bot.py": PLAY, "d/" * 50 + "x": ""}, "path is too long"),
        ({"a.ipynb": "{", "README": ""}, "holds a.ipynb, which is not a readable notebook"),
    ],
)
def test_otherwise_the_candidates_are_listed(files, words):
    assert words in refusal(folder(files))


def test_every_way_of_packing_gives_the_same_files_without_what_tools_made():
    own = {"agent.py": PLAY, "data/été.bin": "\0\r\n", "README.md": "", "tests/test_it.py": ""}
    tools = ("env/pyvenv.cfg", "env/lib/python3/site-packages/x/bot.py", "env/Scripts/pip.exe")
    tools += ("conda/conda-meta/history", "conda/x.py", "target/CACHEDIR.TAG", "target/debug/bot")
    mine = folder(own | dict.fromkeys((*tools, "node_modules/typescript/bot.js", "._agent.py"), ""))
    zip_file = zipped(mine)
    os.symlink("lib", "mine/env/lib64")
    packed = (zip_file, tarred(mine), tarred(mine, "mine.TGZ"), tarred(mine, "mine.tar", "w"))
    for path in (mine, *packed):
        assert read_source(path).files == {name: text.encode() for name, text in own.items()}
        assert default_name(path) == "mine"


def test_code_inside_an_environments_own_folder_is_kept():
    mine = folder({"pyvenv.cfg": "", "bin/activate": "", "lib/x.py": PLAY, "mybot.py": PLAY})
    assert read_source(mine).files == {"bot.py": PLAY.encode()}


def test_too_many_files_are_traced_to_their_folder():
    files = {"bot.py": PLAY} | {f"node_modules/p{n % 9}/{n}": "" for n in range(1000)}
    assert "1,000 files, most of them in 'node_modules'" in refusal(folder(files))


def tar_of(*entries):
    raw = io.BytesIO()
    for fields in entries:
        entry = tarfile.TarInfo("bot.py")
        for name, value in fields.items():
            setattr(entry, name, value)
        raw.write(entry.tobuf(tarfile.GNU_FORMAT))
    Path("odd.tgz").write_bytes(gzip.compress(raw.getvalue() + bytes(1024)))
    return Path("odd.tgz")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"name": "../x"}, "leaves its folder"),
        ({"name": "/x"}, "leaves its folder"),
        ({"name": "x", "type": tarfile.SYMTYPE, "linkname": "bot.py"}, "a link"),
        ({"name": "x", "type": tarfile.LNKTYPE, "linkname": "bot.py"}, "a link"),
        ({"name": "x", "type": tarfile.FIFOTYPE}, "not an ordinary file"),
        ({"name": "caf\udce9"}, "not UTF-8"),
        ({}, "twice"),
        ({"name": ".skipped", "size": 10**12}, "50 MB"),
        ({"type": tarfile.GNUTYPE_LONGNAME, "size": 10**10}, "50 MB"),
        ({"name": "x", "size": -512}, "not a readable tar archive"),
    ],
)
def test_a_tar_archive_is_held_to_what_a_zip_is(entry, words):
    assert words in refusal(tar_of({}, entry))


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
def test_long_names_and_attributes_are_read_in_each_form_of_tar(form):
    files = {"bot.py": PLAY, f"{'é' * 40}/{'n' * 90}": "long"}
    # With this attribute, an unmended `tarfile` would outlast the test's time limit.
    attributes = {"comment": "1" * 500_000} if form == tarfile.PAX_FORMAT else {}
    with tarfile.open("mine.tgz", "w:gz", format=form, pax_headers=attributes) as archive:
        archive.add(folder(files))
    assert read_source(Path("mine.tgz")).files == {n: t.encode() for n, t in files.items()}


def test_a_folder_with_a_bot_js_is_stored_as_it_always_was():
    files = {"bot.js": b"", "lib.cjs": b"// \xe9\r\n", "node_modules/@types/a": b""}
    files |= {"cache/CACHEDIR.TAG": b"", "cache/table": b""}
    assert read_source(folder(files)).files == files


def test_a_damaged_tar_archive_is_refused():
    whole = tarred(folder({"bot.py": PLAY, "table": os.urandom(5000)})).read_bytes()
    flipped = whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:]
    for damaged in (whole[:-100], flipped):
        Path("damaged.tgz").write_bytes(damaged)
        assert "is not a readable tar archive" in refusal(Path("damaged.tgz"))


def test_the_size_limit_is_a_setting(arena):
    mine = folder({"bot.py": PLAY, "table": bytes(2**20)})
    for path in (mine, zipped(mine), tarred(mine)):
        assert "over the limit of 1 MB" in refusal(path, 1)
    with open("mine/table", "wb") as file:
        file.truncate(51 * 2**20)
    assert "50 MB" in arena.error("submit", mine, status=1)
    assert "Submitted" in arena("submit", mine, "--max-size", 52).stdout


def test_a_notebook_is_its_code_less_what_only_ipython_knows():
    kept = 'TEXT = """\n%d of\n!them"""\nODD = (7\n% 2)  # (\nSAME = 1 \\\n!= 2'
    cells = {
        "%matplotlib inline\n!pip install \\\n numpy\nimport math": "\n\n\nimport math",
        "if 1:\n  !ls it's\nfiles = !ls\nmath.sin?\nx = 5 % 2": "if 1:\n  pass\n\n\nx = 5 % 2",
        "%%bash\necho (": "",
        "%%time\ny = 1": "\ny = 1",
        kept: kept,
        'z = "a""("\n!ls': 'z = "a""("',
        "pip install numpy": "",
    }
    code = "".join(f"# %% cell {n}\n{cell}\n" for n, cell in enumerate(cells.values(), 1))
    Path("a.ipynb").write_text(notebook(*cells))
    Path("run.IPYNB").write_text(notebook(*cells, outputs=[{"text": "7"}]), encoding="utf-16")
    Path("renamed.py").write_text(notebook(*cells))
    for name in ("a.ipynb", "run.IPYNB", "renamed.py"):
        assert read_source(Path(name)).files == {"bot.py": code.encode()}


def test_a_notebook_may_write_its_bot_to_a_file():
    cells = ("%%writefile agent.py\nimport math", f"%%writefile -a agent.py\n{PLAY}", "train()")
    Path("a.ipynb").write_text(notebook(*cells))
    assert read_source(Path("a.ipynb")).files == {"bot.py": f"import math\n{PLAY}".encode()}
    Path("a.ipynb").write_text(notebook("%%writefile lib/a.py", "%%file /content/b.py", PLAY))
    assert set(read_source(Path("a.ipynb")).files) == {"bot.py", "lib/a.py", "b.py"}


def test_they_play(sandbox):
    reads = "assert open('table').read() == 'mine'"
    nested = folder({"README": "", "src/table": "mine", "src/agent.py": f"{reads}\n{PLAY}"}, "a")
    cells = notebook("!ls", SOUND, reads, PLAIN)
    in_cells = folder({"table": "mine", "mine.ipynb": cells}, "b")
    assert play(tarred(nested), in_cells, games=1).faults == []


def test_a_project_plays_as_it_does_from_its_top_folder(sandbox):
    main = """
from arena import lab
from kit.odds import play
assert open("models/table").read() == "mine" and lab.play_match([play] * 2, games=1)
"""
    files = {"src/kit/main.py": main, "src/kit/odds.py": PLAY, "src/kit/__init__.py": ""}
    assert play(folder(files | {"models/table": "mine"}), games=1).faults == []


def test_a_package_keeps_the_name_that_it_imports_itself_by(sandbox):
    kit = folder({"__init__.py": "", "bot.py": "from kit.odds import play", "odds.py": PLAY}, "kit")
    assert read_source(kit) == read_source(zipped(kit))
    assert play(kit, games=1).faults == []


def test_an_old_build_plays_as_it_always_did_but_its_author_is_warned():
    found = read_submission(folder({"bot": b"\x7fELF", "bot.c": C_MAIN}), "mine")
    assert (found.source, len(found.warnings)) == (None, 1)
    assert "even if bot.c is newer" in found.warnings[0]


def test_a_module_of_javascript_plays(sandbox):
    need("node")
    first = 'import { createRequire } from "module"; const require = createRequire(import.meta.url)'
    starter = (ROOT / "sample_bots/starters/starter.js").read_text()
    Path("mine.mjs").write_text(f"await 0; {first};\n{starter}")
    assert play(Path("mine.mjs"), games=1).faults == []
