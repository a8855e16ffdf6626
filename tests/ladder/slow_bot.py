"""A ladder with a legal bot whose one match would outlast the test."""

from pathlib import Path

from tests.support import on_turn, spawn, wait_until, write_bot
from tests.tournament.runs import finish


def slow_bot_holds_up_nobody(arena, *flags):
    def games_of(name):
        found = arena("export", "--ladder", status=(0, 1)).stdout
        return found.count(f'"{name}"')

    def log():
        return Path("run.log").read_text() if Path("run.log").exists() else ""

    Path("contest.toml").write_text("games = 40\nmatch_games = 10\nmove_time = 5")
    arena("submit", "--no-check", write_bot(on_turn("time.sleep(3.1)"), "slow.py"), write_bot())
    run = spawn("ladder", "contest.toml", "--until-idle", "--log", "run.log", *flags)
    try:
        wait_until(lambda: log().count(" is slow") >= 2)  # It holds both workers.
        arena("submit", "--no-check", write_bot(name="newcomer.py"))
        wait_until(lambda: games_of("newcomer") >= 40)
        arena("retire", "slow")
        run.wait(60)
    finally:
        run.kill()
    assert "was lost" not in finish(run)
    assert games_of("slow") == 0
    arena("verify", "--ladder")
