"""Whatever is public is in the manual, and its links lead somewhere."""

import re

import pytest

import arena.bot
import arena.lab
from arena.analysis import copies
from arena.analysis.collusion.findings import Favour, Pair, Report, Worth
from arena.analysis.review.findings import CostlyMove, Mark, Review, Totals
from arena.analysis.style import Stats, Style
from arena.bot import encoding
from arena.classroom import grades, roster, sources
from arena.cli.app import arena as command_line
from arena.perudo.rules import Rules
from arena.protocol import Hello, Turn
from arena.records import GameRecord
from arena.results.course import StageLine, TieLine, TieSide
from arena.settings.model import KEYS
from arena.store.uploads import Refusal, Upload
from arena.tournament.dry_run import DryRun
from arena.workbench.compare import Comparison
from tests.docs.pages import PAGES, quoted, text_of

NESTED = (
    *(Review, Totals, CostlyMove, Mark),
    StageLine,
    TieLine,
    TieSide,
    Report,
    Pair,
    Favour,
    Worth,
    Upload,
    Refusal,
    sources.Written,
)
COPIES = (copies.Copies, copies.Pair, copies.Passage)


@pytest.mark.parametrize("name", command_line.list_commands(None))
def test_every_command_and_flag(name):
    lines = text_of("reference.md").splitlines()
    (row,) = [line for line in lines if re.match(rf"\| `arena {name}[ `]", line)]
    command = command_line.get_command(None, name)
    parts = [command, *getattr(command, "commands", {}).values()]
    flags = {
        flag for part in parts for one in part.params for flag in one.opts + one.secondary_opts
    }
    flags = {flag for flag in flags if flag.startswith("--")} - {"--db", "--no-sandbox"}
    assert flags == {word for word in quoted(row) if word.startswith("--")}
    assert f"arena {name}" in command.help + (command.epilog or ""), "--help lacks an example"


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("tournaments.md contest.md", KEYS),
        ("rules.md", Rules.__struct_fields__),
        ("protocol.md", Turn.__struct_fields__),
        ("reference.md", GameRecord.__struct_fields__),
        ("writing-a-bot.md python.md", arena.bot.__all__),
        ("python.md", arena.lab.__all__),
        ("learning.md", encoding.__all__),
        ("python.md", [name for name in dir(arena.bot.State) if name[0] != "_"]),
        ("reference.md", Comparison.__struct_fields__ + DryRun.__struct_fields__),
        ("reference.md", Stats.__struct_fields__ + Style.__struct_fields__),
        ("reference.md", [name for kind in NESTED for name in kind.__struct_fields__]),
        ("reference.md", grades.COLUMNS + roster.COLUMNS),
        ("copies.md", [name for kind in COPIES for name in kind.__struct_fields__]),
        ("writing-a-bot.md", Hello.__struct_fields__),
        ("writing-a-bot.md", [name for name in dir(arena.bot.View) if name[0] != "_"]),
    ],
)
def test_every_public_name(page, names):
    assert set(names) - quoted("".join(map(text_of, page.split()))) == set()


def test_every_json_field(samples):
    ratings = samples.json("tournament", "--games", 4, "--bots", "odds,random")
    listed = [samples.json(kind)[kind][0] for kind in ("bots", "tournaments")]
    assert (
        set(ratings).union(ratings["bots"][0], *listed) - quoted(text_of("reference.md")) == set()
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page.name)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)$", text_of(target.name), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
