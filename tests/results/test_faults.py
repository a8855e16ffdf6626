"""Each distinct fault of one version, with its count, its game and its competition."""

import pytest

from arena.contest import private
from arena.errors import NotFoundError
from arena.results import causes, faults
from arena.results.causes import distinct
from arena.results.choose import choose
from arena.store import public
from arena.store.database import Database
from arena.store.reports import StoredFault
from tests.support import on_turn, write_bot

# Of a match's ten games, it loses the first to a rare crash and six to a common one.
BUGGY = on_turn(
    "print('in game', view.game)",
    "if view.game == 0: 1 / 0",
    "if view.game > 3: raise KeyError((view.game, *view.dice))",
)


def enter(arena, source, owner="ada"):
    arena("submit", write_bot(source), "--owner", owner, "--no-check")


@pytest.mark.slow
def test_faults_belong_to_a_version_a_competition_and_a_game(target, samples):
    samples("token", "create", "ada")
    enter(samples, BUGGY)
    for held in ((), (), ("--hold",)):
        samples("tournament", "--bots", "ada,odds", "--games", 20, *held)
    printed = samples("logs", "ada").stdout
    assert (printed.count("KeyError: "), printed.count("ZeroDivisionError: ")) == (2, 2)
    assert "cost it 11 more games" in printed
    assert samples("logs", "ada", "--all").stdout.count("Traceback") == 14
    enter(samples, on_turn("pass"))

    with Database(target) as database, database.read() as tx:
        assert faults.of_version(tx, "ada", 1).forfeits == 42
        public.restrict(tx)
        mended = private.logs(tx, "ada", "ada")
        assert (mended.version, mended.faults, mended.output) == (2, [], [])

        old = private.logs(tx, "ada", "ada", 1)
        assert [(one.count, one.game, one.competition.tournament) for one in old.faults] == [
            (24, 40, 2),
            (4, 31, 2),
        ]
        assert (old.forfeits, old.faults[1].games) == (28, [31, 21, 11, 1])
        assert [(one.first_game, one.last_game) for one in old.output_from] == [
            (31, 40),
            (21, 30),
            (11, 20),
        ]
        assert [one.tournament for one in faults.choices(tx, old).competitions] == [1, 2]
        first = private.logs(tx, "ada", "ada", 1, choose(tx, 1, False))
        assert ([one.count for one in first.faults], len(first.output)) == ([12, 2], 2)

        (fault,) = private.game_logs(tx, "ada", "ada", 6, None).faults
        assert (fault.game, fault.count, "KeyError: (5," in fault.detail) == (6, 1, True)
        sound = private.game_logs(tx, "ada", "ada", 2, None)
        assert (sound.version, sound.faults, "in game 1" in sound.output[0]) == (1, [], True)
        with pytest.raises(NotFoundError, match="Version 2 of ada did not play in game 6"):
            private.game_logs(tx, "ada", "ada", 6, 2)
        assert private.seats_in(tx, "grace", 6) == private.seats_in(tx, None, 6) == []


def test_a_game_in_which_it_was_not_asked_leads_to_the_last_traceback(samples):
    samples("token", "create", "ada")
    enter(samples, "[][0]")
    samples("tournament", "--bots", "ada,odds", "--games", 20)
    with Database("arena.db") as database, database.read() as tx:
        (fault,) = private.game_logs(tx, "ada", "ada", 10, None).faults
    assert "forfeits the rest of the match" in fault.message
    assert fault.detail.startswith("In game 3, ada failed to start")
    assert "Traceback" in fault.detail


RUST = "thread 'main' panicked at bot.rs:{}:5:\nthe index is {}"


@pytest.mark.parametrize(
    ("message", "detail"),
    [
        ("a crashed at line {} of bot.js: TypeError: no {}.", ""),
        ("a crashed at line 3 of Bot.java: java.lang.Error{}: {}.", ""),
        ("a crashed at line 2 of cell {} of a.ipynb: KeyError: 'x{}'.", ""),
        ("a exited with status 101 without replying.", RUST),
        ("a exited with status 2 without replying.", "panic: no {1}\n\nmain.play()\n\tbot.go:{0}"),
        ("a exited with status {0} without replying.", "{1}"),
        ("a was ended by SIGABRT (Aborted).", "{1}\nbot: bot.c:{0}: main: Assertion `n' failed."),
        ("a was ended by SIGABRT (Aborted).", "after throwing an instance of 'E{}'\n what(): {}"),
    ],
)
def test_a_fault_is_known_by_its_place_and_not_by_its_values(message, detail):
    made = [
        StoredFault(1, 0, 0, "crash", message.format(*parts), detail.format(*parts))
        for parts in ((1, 7), (1, 8), (2, 7))
    ]
    assert [same.count for same in distinct(made)] == [2, 1]


def test_a_throw_is_known_by_its_words_too():
    said = "terminate called after throwing an instance of 'std::runtime_error'\n  what():  {}"
    made = [
        StoredFault(1, 0, 0, "crash", "a was ended by SIGABRT (Aborted).", said.format(what))
        for what in ("no table 1", "no table 2", "no legal bid")
    ]
    assert [same.count for same in distinct(made)] == [2, 1]


@pytest.mark.slow
def test_a_timeout_is_known_by_where_it_was(samples):
    source = on_turn("if view.game in (0, 2): time.sleep(9)", "if view.game == 4: time.sleep(9)")
    samples("submit", write_bot(f"import time\n{source}"), "--name", "ada", "--no-check")
    samples("tournament", "--bots", "ada,odds", "--games", 20, "--move-time", 0.3, "--time-bank", 0)
    with Database("arena.db") as database, database.read() as tx:
        assert [one.count for one in faults.of_version(tx, "ada").faults] == [2, 4]


def word(number):
    return "".join("abcdefghij"[int(digit)] for digit in str(number))


def grouped(messages):
    """Group faults that are each a kind and a message."""
    return distinct(StoredFault(game, 0, 0, *said, "") for game, said in enumerate(messages))


def crash(line, error):
    return "crash", f"a crashed at line {line} of bot.py: {error}."


def test_one_line_may_fail_in_several_ways():
    errors = ["KeyError: 'dice'", "IndexError: 'dice'", "TypeError: no int", "TypeError: no len"]
    found = grouped(crash(3, error) for error in errors * 3)
    assert [(same.count, same.mixed) for same in found] == [(3, False)] * 4


@pytest.mark.parametrize(
    ("noise", "rare"),
    [
        (lambda n: crash(3, f"ValueError: {word(n)}"), crash(3, "IndexError: rare")),
        (lambda n: crash(3, f"{word(n)}: oops"), crash(4, "IndexError: rare")),
        (lambda n: crash(n % 40, f"{word(n // 40)}: oops"), crash(99, "IndexError: rare")),
        (lambda n: crash(n, "ValueError: oops"), ("illegal", "a bid 99 6s.")),
        (lambda n: ("protocol", f'a sent the action "{word(n)}".'), ("protocol", "a sent no id.")),
        (lambda n: ("protocol", f"a returned {word(n)}."), crash(4, "IndexError: rare")),
    ],
)
def test_endless_messages_stay_few_and_hide_no_rare_fault(noise, rare):
    found = grouped([*map(noise, range(1000)), rare, *map(noise, range(1000, 2000))])
    assert len(found) <= causes.PLENTY + 2 * causes.PLACES
    assert sum(same.count for same in found) == 2001
    assert [(same.count, same.mixed) for same in found if 1000 in same.games] == [(1, False)]
    assert max(found, key=lambda same: same.count).mixed
