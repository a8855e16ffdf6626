import codecs
import os
import stat
import zipfile
from pathlib import Path

import pytest

from arena.programs.files import MAX_FILES, USUAL_MB
from arena.programs.program import unpack
from arena.programs.submission import RefusedError, default_name, read_submission

SOURCE = "# coding: utf-8\nWORD = 'olé'\ndef play(view):\n    return 'dudo'\n"


def read(path):
    return read_submission(Path(path), "bot")


def zipped(entries, name="bot.zip", **options):
    with zipfile.ZipFile(name, "w", **options) as archive:
        for entry, content in entries.items():
            archive.writestr(entry, content)
    return name


def refusal(path):
    with pytest.raises(RefusedError) as refused:
        read(path)
    return str(refused.value)


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + SOURCE.encode(),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + SOURCE.encode("utf-16-be"),
        codecs.BOM_UTF8 + SOURCE.replace("utf-8", "latin-1").encode(),
        SOURCE.replace("utf-8", "UTF8").encode(),
        SOURCE.replace("utf-8", "latin-1-unix").encode("latin-1"),
        SOURCE.replace("utf-8", "latin-1").encode("latin-1"),
    ],
)
def test_how_source_was_saved_makes_no_difference(saved):
    Path("BOT.PY").write_bytes(saved)
    assert unpack(read("BOT.PY").archive) == {"bot.py": SOURCE.encode()}


@pytest.mark.parametrize(
    ("name", "saved", "stored"),
    [
        ("bot.py", b"# Jos\xe9\n# coding: cp1252\n", "# José\n# coding: utf-8\n"),
        ("bot.py", b"# Huffman coding: tables\n", "# Huffman coding: tables\n"),
        ("bot.js", b"// coding: latin-1\n", "// coding: utf-8\n"),
    ],
)
def test_a_coding_line_is_stored_as_it_always_was(name, saved, stored):
    Path(name).write_bytes(saved)
    assert unpack(read(name).archive) == {name: stored.encode()}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_an_encoding_that_is_not_read_is_named(encoding):
    said = refusal(zipped({"bot.py": SOURCE, "more.py": SOURCE.encode(encoding)}))
    assert said.startswith("bot.zip holds more.py, which is binary, UTF-32, or UTF-16 with no")


def test_an_undeclared_encoding_is_refused_with_its_line():
    Path("a.py").write_bytes("x = 1\ny = 'é'\n".encode("cp1252"))
    assert refusal("a.py") == "a.py is not UTF-8 text at line 2; save it as UTF-8."


@pytest.mark.parametrize("name", ["my bot (2)", "[red]x", "бот", "骰子", "v1.2"])
def test_the_name_is_the_files_without_its_extension(name):
    assert default_name(Path(f"{name}.Py")) == name


def test_a_folder_and_a_zip_of_it_with_litter_are_the_same_bot():
    files = {"Bot.py": SOURCE, "data/été.bin": "\0\r\n"}
    for path, content in {**files, ".git/config": "", "__pycache__/x.pyc": ""}.items():
        Path("mine", path).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", path).write_bytes(content.encode())
    litter = {"__MACOSX/mine/._Bot.py": "\0\5", "mine/.DS_Store": "", "mine/": ""}
    packed = read(zipped({**{f"mine/{p}": c for p, c in files.items()}, **litter}, "mine.ZIP"))
    assert packed.program == read("mine").program
    assert unpack(packed.archive) == {"bot.py": SOURCE.encode(), "data/été.bin": b"\0\r\n"}


@pytest.mark.parametrize("path", ["../x", "/x", "a/../../x", "..\\x", "C:/x"])
def test_no_path_may_leave_the_folder(path):
    assert "leaves its folder" in refusal(zipped({"bot.py": SOURCE, path: ""}))


def test_links_and_pipes_are_refused():
    link = zipfile.ZipInfo("data")
    link.external_attr = stat.S_IFLNK << 16
    assert "a link" in refusal(zipped({"bot.py": SOURCE, link: "canary"}))
    os.mkdir("linked")
    os.symlink("../canary", "linked/bot.py")
    assert "a link" in refusal("linked")
    os.mkfifo("pipe.py")
    assert "not an ordinary file" in refusal("pipe.py")


def test_size_and_number_of_files_are_limited():
    bomb = {"bot.py": SOURCE, "data": bytes(USUAL_MB * 2**20)}
    assert "50 MB" in refusal(zipped(bomb, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    with open("huge.py", "wb") as file:
        file.truncate(10**11)
    assert "50 MB" in refusal("huge.py")
    files = {"bot.py": SOURCE} | dict.fromkeys(map(str, range(MAX_FILES - 1)), "")
    assert len(unpack(read(zipped(files)).archive)) == MAX_FILES
    assert "1,000 files" in refusal(zipped(files | {"one more": ""}))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.ipynb", "{}", "is not a readable notebook"),
        ("a.exe", "MZ", "is a Windows program; hand in its source"),
        ("a.7z", "7z", "use .zip or .tar.gz"),
        ("a.tgz", "text", "is not a readable tar archive"),
        ("a.txt", "", "is not a bot"),
        ("a.jar", "text", "is not a jar"),
        ("a.zip", "text", "is not a readable zip"),
    ],
)
def test_what_is_not_a_bot_is_told_so(name, content, words):
    Path(name).write_text(content)
    assert words in refusal(name)
