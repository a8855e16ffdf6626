import ast
import re

from arena.cli.remedies import REMEDIES
from arena.errors import ArenaError, Remedy
from tests.support import ROOT


def test_a_remedy_is_worded_by_the_command_line_and_left_out_elsewhere():
    assert set(REMEDIES) == set(Remedy)
    error = ArenaError("There is no game 9", Remedy.LIST_GAMES)
    assert error.sentence(REMEDIES) == "There is no game 9; find one with `arena games`."
    assert str(error) == "There is no game 9."


def test_no_error_below_the_command_line_names_a_flag_or_a_command():
    def messages(path):
        calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if type(node) is ast.Call)
        for call in calls:
            if re.search(r"(Error|warn)$", ast.unparse(call.func)):
                yield from map(ast.unparse, call.args)

    below = [path for path in (ROOT / "arena").rglob("*.py") if path.parent.name != "cli"]
    said = [message for path in below for message in messages(path)]
    assert len(said) > 100
    assert [message for message in said if re.search(r"^[^`]*--[a-z]|`arena ", message)] == []
