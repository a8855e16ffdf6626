"""The check for copies finds disguised copies, and leaves honest entries alone."""

import os
import pickle
import subprocess
import sys
from itertools import combinations
from random import Random

import msgspec
import pytest

from arena.analysis import tokens
from arena.analysis.copies import Copies, Pair, Passage, Work, find_copies
from arena.languages.registry import LANGUAGES
from arena.programs.starters import starter_path
from benchmarks.copiers.disguises import DISGUISES, rename
from benchmarks.copiers.entries import LECTURE, Entry, handouts, honest, work

HANDOUTS = handouts()
HONEST = honest()
ONE_OF_EACH = {entry.language: entry for entry in HONEST.values()}
TAIL, TRUTH, PLAY = HONEST["binomial.py"].parts  # of 5, 4 and 8 lines
BOT = f"{TAIL}\n{TRUTH}\n{PLAY}\n"


def python(name, source):
    return Work(name, name, {"bot.py": source.encode()})


def check(*works):
    return find_copies(works, HANDOUTS)


def flagged(found):
    return [pair.bots for pair in found.pairs if pair.flagged]


def whole_class():
    return [work(name, entry.language, entry.source()) for name, entry in HONEST.items()]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_renamed_and_reordered_copy_shares_nearly_everything(language):
    entry = ONE_OF_EACH[language]
    copy = rename(Entry(language, entry.parts[::-1]).source(), language, Random(1))
    (pair,) = check(work("ann", language, entry.source()), work("bob", language, copy)).pairs
    assert (pair.bots, pair.flagged, pair.identical) == (("ann", "bob"), True, False)
    assert min(pair.shares) > 0.9


@pytest.mark.parametrize("language", LANGUAGES)
def test_starters_are_borrowed_and_never_a_pair(language):
    path = starter_path(language)
    source = path.read_text()
    sources = {"ann": source, "bob": source, "cat": rename(source, language, Random(1))}
    assert check(*(work(name, language, text) for name, text in sources.items())) == Copies(
        pairs=[],
        same_as={"ann": [path.name, "bob"], "bob": [path.name, "ann"], "cat": []},
        borrowed=dict.fromkeys(sources, path.name),
        unread=[],
        partly_read=[],
    )


def test_a_reordered_sample_with_new_constants_is_borrowed():
    (reader,) = [each.files["bot.py"].decode() for each in HANDOUTS if each.name == "reader.py"]
    source = "\n\n\n".join(reader.replace("3.0", "2").split("\n\n\n")[::-1])
    assert check(python("ann", source)).borrowed == {"ann": "reader.py"}


def test_passages_give_files_and_lines_longest_first():
    files = {"a.py": f'"""Mine.\n"""\n\n{TAIL}'.encode(), "b.py": f"# x\n{PLAY}".encode()}
    (pair,) = find_copies([python("ann", BOT), Work("bob", "bob", files)], []).pairs
    assert pair.passages == [
        Passage(("bot.py", "b.py"), ((10, 17), (2, 9))),
        Passage(("bot.py", "a.py"), ((1, 5), (4, 8))),
    ]
    assert 0.6 < pair.shares[0] < 0.7
    assert pair.shares[1] == 1


def test_a_handout_is_left_out_of_shares_and_passages():
    works = [python("ann", f"{LECTURE}\n{TAIL}"), python("bob", f"{LECTURE}\n{TAIL}")]
    passage = Passage(("bot.py", "bot.py"), ((11, 15), (11, 15)))
    assert find_copies(works, [python("lecture", LECTURE)]).pairs == [
        Pair(("ann", "bob"), True, True, (1, 1), 61, [passage])
    ]


def test_a_ring_is_found_in_a_class_that_shares_a_lectures_code():
    works = [
        work(name, entry.language, entry.source() + LECTURE * (entry.language == "python"))
        for name, entry in HONEST.items()
    ]
    assert flagged(check(*works)) == []
    ring = [f"ring{n}" for n in range(4)]
    for seed, name in enumerate(ring):
        works.append(python(name, DISGUISES["all of those"](HONEST["crowd.py"], Random(seed))))
    found = check(*works)
    assert set(flagged(found)) == set(combinations(["crowd.py", *ring], 2))
    assert [pair.flagged for pair in found.pairs] == [True] * 10 + [False] * 5


def test_one_owners_bots_are_no_pair_and_do_not_make_code_common():
    anns = [Work(f"ann/{n}", "ann", {"bot.py": BOT.encode()}) for n in range(9)]
    found = check(*anns, python("bob", rename(BOT, "python", Random(1))))
    assert flagged(found) == [(each.name, "bob") for each in anns]
    assert found.same_as["ann/0"] == []


@pytest.mark.parametrize(
    ("name", "one", "other", "same"),
    [
        ("a.py", "x = 1", "'''Mine.'''\n# so\nx  =  1 # too", True),
        ("a.py", "x = 1", "x = 2", False),
        ("a.py", "x = '#a'", "x = '#b'", False),
        ("a.py", 'x = """a"""', 'x = """b"""', False),
        ("a.h", "int x;", "/* it's\n */ int x; // y", True),
        ("a.c", "int x;", "int x; /* never closed", True),
        ("a.c", "f('\"'); // a", "f('\"'); // b", True),
        ("a.js", "f('//a')", "f('//b')", False),
        ("a.js", "f(/[/*]/); a()", "f(/[/*]/); b()", False),
        ("a.rs", "fn f(x: &'a u8) {} // a", "fn f(x: &'a u8) {} // b", True),
    ],
)
def test_identical_means_but_for_comments_and_spacing(name, one, other, same):
    ann = Work("ann", "ann", {name: one.encode(), "notes.txt": b"mine"})
    bob = Work("bob", "bob", {f"my_{name}": other.encode()})
    assert find_copies([ann, bob], []).same_as["ann"] == ["bob"] * same


def test_programs_with_no_source_are_compared_by_their_bytes():
    jars = {"ann": b"PK\xff", "bob": b"PK\xff", "cat": b"PK \xff"}
    found = check(*(Work(name, name, {"bot.jar": jar}) for name, jar in jars.items()))
    assert found == Copies([], {"ann": ["bob"], "bob": ["ann"], "cat": []}, {}, [*jars], [])


def test_no_works():
    assert find_copies([], []) == Copies([], {}, {}, [], [])


@pytest.mark.parametrize(
    "line",
    [b"# \xff\xfe\n", b"\n", b"x = '" + b"a" * 5000 + b"'\n", b"[1, -0.5e-3, 'a', 0xff],\n"],
    ids=["comments", "blank lines", "strings", "a table"],
)
def test_padding_that_is_not_code_costs_none_of_the_limit(line):
    count = 2 * tokens.MOST_CODE // len(line)
    padded = Work("bob", "bob", {"b.py": line * count + BOT.encode()})
    found = find_copies([python("ann", BOT), padded], [])
    assert (flagged(found), found.partly_read) == ([("ann", "bob")], [])
    assert found.pairs[0].passages[0].lines == ((1, 17), (count + 1, count + 17))


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": "PAD" + BOT},
        {"bot.py": BOT + "PAD"},
        {"a.py": "PAD", "bot.py": BOT, "z.py": "PAD"},
        {"bot.py": BOT, "node_modules/dice/index.js": "roll()"},
    ],
)
def test_too_much_code_is_reported_and_hides_no_copy(files):
    padded = {
        path: text.replace("PAD", "unused = nothing\n" * 10_000).encode()
        for path, text in files.items()
    }
    found = check(python("ann", BOT), Work("bob", "bob", padded))
    assert (flagged(found), found.partly_read) == ([("ann", "bob")], ["bob"])


def test_tables_of_numbers_do_not_match():
    works = [python(name, f"table = {[*range(n, 999)]}") for n, name in enumerate("ab")]
    assert check(*works).pairs == []


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    ("name", "unit"), [("a.go", b"/* "), ("a.js", b'"\\'), ("A.java", b"a<"), ("a.py", b"\xff")]
)
def test_text_on_which_a_lexer_would_stall(name, unit):
    reading = tokens.read({name: unit * 500_000})
    assert sum(map(len, reading.files.values())) <= tokens.MOST_CODE


def test_the_result_depends_on_neither_the_hash_seed_nor_the_order():
    script = (
        "import pickle, sys, msgspec; from arena.analysis.copies import find_copies;"
        "print(msgspec.json.encode(find_copies(*pickle.load(sys.stdin.buffer))).decode())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    given = pickle.dumps((whole_class()[::-1], HANDOUTS))
    printed = subprocess.check_output([sys.executable, "-c", script], input=given, env=environment)
    assert msgspec.json.decode(printed, type=Copies) == check(*whole_class())
