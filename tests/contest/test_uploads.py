"""What may happen to an owner between the start of an upload and its storing."""

import io

import pytest

from arena import entries
from arena.contest import admission, tokens, uploads
from arena.contest.admission import TooOftenError
from arena.contest.sender import RevokedError, Sender
from arena.programs.submission import RefusedError, read_submission
from arena.settings.model import Settings
from arena.store import uploads as stored
from arena.store.database import Database
from arena.store.uploads import Arrival
from tests.support import write_bot

ARRIVAL = Arrival(owner="ada", at="2030-01-01T00:00:00Z", by_organiser=False)


@pytest.fixture
def database(target, arena):
    with Database(target, create=True) as opened:
        yield opened


def sender_for(database, owner):
    return Sender(tokens.create_one(database, owner), owner)


@pytest.fixture
def ada(database):
    return sender_for(database, "ada")


@pytest.fixture
def upload(arena, database, ada, monkeypatch):
    """Upload for ada, with this command run in place of the trial."""

    def run(*command, label=None):
        monkeypatch.setattr(entries, "try_out", lambda *_: command and arena(*command))
        sent = uploads.Sent("bot.py", io.BytesIO(write_bot().read_bytes()), label, ARRIVAL.at)
        return uploads.receive(database, Settings(), ada, sent)

    return run


@pytest.mark.parametrize("command", [("token", "revoke", "ada"), ("erase", "ada", "--yes")])
def test_a_token_that_ends_during_the_trial_stores_nothing(arena, database, ada, upload, command):
    with pytest.raises(RevokedError) as raised:
        upload(*command)
    uploads.refuse_sender(database, ada, ARRIVAL, raised.value)
    record = arena.json("uploads")
    assert (arena.json("bots")["bots"], record["uploads"]) == ([], [])
    told = [("revoked" in one["reason"], one["arena_failed"]) for one in record["refusals"]]
    assert told == [(True, False)] * ("revoke" in command)


def test_an_upload_follows_its_owner_to_a_new_name(arena, database, ada, upload):
    taken = upload("rename", "ada", "grace", label="b")
    assert (
        [taken.receipt.name] == [bot["name"] for bot in arena.json("bots")["bots"]] == ["grace:b"]
    )
    arena("rename", "grace", "hopper")
    with database.read() as tx:
        assert uploads.bot_now(tx, taken).current.name == "hopper:b"
    arena("token", "revoke", "hopper")
    uploads.refuse_sender(database, ada, ARRIVAL, RefusedError("ada crashed."))
    (refusal,) = arena.json("uploads")["refusals"]
    assert (refusal["owner"], refusal["reason"]) == ("hopper", "hopper crashed.")


@pytest.mark.slow
def test_an_upload_leaves_a_bot_disqualified_and_says_so(arena, upload):
    assert upload().receipt.warnings == ()
    arena("submit", "--no-check", write_bot())
    arena("ladder", "--games", 2, "--until-idle")
    assert "is disqualified" in upload("disqualify", "ada").receipt.warnings[0]
    assert arena.json("bots")["bots"][0]["disqualified"]


def test_nothing_of_an_erased_owner_passes_to_another(arena, database, ada):
    submission = read_submission(write_bot(), "ada")
    arena("erase", "ada", "--yes")
    with pytest.raises(RefusedError, match="renamed or erased"):
        uploads.enter_for(database, submission)
    with pytest.raises(RevokedError):
        admission.count(database, ada, most=1)
    sender_for(database, "bo")  # SQLite gives this token the same id.
    uploads.refuse_sender(database, ada, ARRIVAL, RefusedError("It crashed.", detail="private"))
    assert arena.json("uploads")["refusals"] == []


def test_only_the_last_hours_uploads_count_or_are_kept(database, ada, monkeypatch):
    def count(at, most=2):
        monkeypatch.setattr(admission, "time", lambda: at)
        admission.count(database, ada, most)

    count(1000)
    count(2000)
    for most, wait in ((2, 1600), (1, 2600)):
        with pytest.raises(TooOftenError) as raised:
            count(3000, most)
        assert raised.value.seconds == wait
    count(4600)
    with database.read() as tx:
        assert stored.attempted(tx, "ada") == [2000, 4600]


def test_a_bot_can_be_kept_out_of_a_final_before_anything_is_played(arena, upload):
    upload()
    arena("submit", "--samples", "--no-check")
    assert "ada is left out of future" in arena("disqualify", "ada").stdout
    assert "ada is disqualified, so it is left out" in arena("tournament", "--dry-run").stderr
    assert "no longer left out" in arena("disqualify", "ada", "--undo").stdout
