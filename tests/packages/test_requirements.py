import numpy
import pytest

from arena.programs.requirements import notes


@pytest.fixture
def check(site):
    site.install("kit-learn", {"klearn/__init__.py": ""}, "2.5+cpu", ["base"])
    site.install("base")
    site.install("beside")
    return lambda content, **others: notes(
        {
            "src/requirements.txt": content if isinstance(content, bytes) else content.encode(),
            **others,
        },
        ("kit-learn", "uninstalled"),
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_bots_get_draws_no_note(check, encoding):
    lines = f"""# for the bot
        --extra-index-url https://example.org/whl/cpu
        Kit_Learn[all]==2.5 \\
            --hash=sha256:{"0" * 64} \\
            --hash=sha256:{"1" * 64}
            # via nothing
        klearn
        numpy=={numpy.__version__}  # pinned
        base @ file:///croot/base_1700000000/work
        ./wheels/base-1.0-py3-none-any.whl
        -e git+https://example.org/arena.git@abc#egg=perudo_arena
        -e .
        random
        pywin32; sys_platform == "nowhere"
    """
    assert check(lines.replace("\n", "\r\n").encode(encoding)) == []


def test_it_names_what_is_missing_and_what_is_another_version(check):
    more = {"more.txt": b"beside\nbase<1\n-r src/requirements.txt"}
    assert check("Pandas>=2\n-r ../more.txt\nkit-learn==2.4\nconda=1=py", **more) == [
        "requirements.txt asks for Pandas and beside, which bots don't get here. Nothing is "
        "installed for a bot: it can import the standard library, NumPy, kit-learn and "
        "uninstalled.",
        "Bots get other versions here than requirements.txt asks for: kit-learn 2.5+cpu "
        "(not ==2.4) and base 1.0 (not <1).",
        "The arena could not check line 4 of src/requirements.txt.",
    ]


def test_a_freeze_is_summed_up_with_what_the_bot_imports_first(check):
    freeze = "".join(f"package{number}==1.0\n" for number in range(400))
    (note,) = check(freeze, **{"bot.py": b"import package399"})
    assert "asks for package399, package0, package1, package2, package3 and 395 others" in note


@pytest.mark.parametrize(
    "content",
    [
        b"\0\xff" * 10,
        b"a\n" * 10_000_000,
        b"a\\\n" * 300_000,
        b"a;" + b"(" * 490,
        b"a; os_name ~= 'x'\nb; 'a' == 'b'\n\x1b[2J",
        b"base==" + b"9" * 100_000,
        b"https://user:password@example.org/x.git",
        b"".join(b"/a" * 240 + b"-1%d\n" % number for number in range(2000)),
    ],
    ids=range(8),
)
def test_any_content_gives_a_few_short_plain_sentences(check, content):
    said = check(content)
    assert 1 <= len(said) <= 3
    assert all(len(note) < 500 and note.isprintable() and "password" not in note for note in said)


def test_an_entry_without_the_file_gets_no_note():
    assert notes({"bot.py": b"import pandas", "requirements-dev.txt": b"pytest"}, ()) == []
