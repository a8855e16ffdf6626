import json
import re
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest

from arena.contest.remote import Problem
from arena.store import uploads
from arena.store.database import Database
from arena.web.receipts import Receipts
from tests.support import descendants, on_turn, wait_until, write_bot

BOT = b"def play(view): return 'dudo' if view.bid else view.legal_bids[0]"
LARGE = bytes(20 * 2**20)  # more than the sockets' buffers hold


def attempts(owner):
    with Database("arena.db") as database, database.read() as tx:
        return len(uploads.attempted(tx, owner))


def begin(server, path, headers, content=BOT, **fields):
    """Send all of an upload but its last byte. Give what sends that, and gets the answer."""
    url = httpx.URL(server.url + path)
    form = httpx.Request("POST", url, files={"file": ("bot.py", content)}, data=fields)
    body, connection = form.read(), HTTPConnection(url.host, url.port, timeout=60)
    connection.request("POST", url.path, body[:-1], {**form.headers, **headers})

    def finish():
        connection.send(body[-1:])
        return connection.getresponse()

    return finish


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.slow
def test_a_sender_that_only_then_reads_gets_each_early_refusal(arena, server, token, monkeypatch):
    """A proxy is such a sender, and it asks for the connection to be closed."""

    def refusal(secret, content=LARGE, path="/api/bots"):
        answer = begin(server, path, {**bearer(secret), "Connection": "close"}, content)()
        return answer.status, json.load(answer)["error"]

    ada = token("ada")
    limits = "uploads_per_hour = 1\nmax_size = 21\n"
    server.start(limits)
    assert refusal("guess")[0] == 401
    assert refusal(ada, path="/api/nothing")[0] == 404
    assert refusal(ada, LARGE * 2) == (413, "That is too large. A bot may take 21 MB.")
    assert server.http.post("/api/bots", headers=bearer(ada)).status_code == 400  # not counted
    assert server.upload(ada, BOT).status_code == 201
    server.close()

    server.start(limits + "private = true", "--root-path", "/league")
    assert refusal("guess")[0] == 401
    assert refusal(ada)[0] == 429  # The restart has not reset the limit.
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("large.py").write_bytes(BOT + b"\n#" + b"x" * len(LARGE))
    for secret, said in ((ada, "limit is 1 upload an hour"), ("guess", "unknown or revoked")):
        monkeypatch.setenv("ARENA_TOKEN", secret)
        assert said in arena.error("submit", "large.py", "--server", server.url, status=1)
    server.close()

    server.start("closes_at = 2001-02-03T04:05:00Z")
    assert refusal(ada) == (403, "Uploads closed at 2001-02-03 04:05 UTC.")


@pytest.mark.slow
def test_a_token_that_is_revoked_while_its_upload_arrives_stores_nothing(arena, server, token):
    ada = token("ada")
    finish = begin(server.start(), "/api/bots", bearer(ada))
    wait_until(lambda: attempts("ada"))
    arena("token", "revoke", "ada")
    answer = finish()
    assert (answer.status, "revoked during" in json.load(answer)["error"]) == (401, True)
    record = arena.json("uploads")
    assert (record["uploads"], [one["owner"] for one in record["refusals"]]) == ([], ["ada"])


@pytest.mark.slow
def test_only_the_same_file_shares_a_result_and_only_its_sender_sees_it(arena, server, token):
    ada, bo = token("ada"), token("bo")
    get = server.start("uploads_per_hour = 1").http.get
    key = re.search(r'name="key" value="(\w+)"', get("/enter", headers=bearer(ada)).text)[1]
    broken = b"def play(view): raise ValueError('my secret')"
    first, again, other = (
        begin(server, "/enter", bearer(ada), content, key=key) for content in (broken, broken, BOT)
    )
    wait_until(lambda: attempts("ada"))
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(first)
        wait_until(lambda: arena.json("uploads")["refusals"])
        receipts = [each.headers["Location"] for each in (sent.result(), again(), other())]
    pages = [get(receipt, headers=bearer(ada)).text for receipt in receipts]
    assert ["my secret" in page for page in pages] == [True, True, False]
    assert "still being checked" in pages[2]
    assert sum("my secret" in one["reason"] for one in arena.json("uploads")["refusals"]) == 1
    for who, status in (({}, 401), (bearer(bo), 404)):
        shown = get(receipts[0], headers=who)
        assert (shown.status_code, "my secret" in shown.text) == (status, False)


def test_receipts_are_bounded_and_nobody_pushes_out_anothers():
    receipts, long = Receipts(), Problem("No.", "first" + "x" * 10**6 + "last")
    adas = receipts.keep("ada", long)
    bos = [receipts.keep("bo", long) for _ in range(1000)]
    assert [bool(receipts.find("bo", each)) for each in (bos[0], bos[-1])] == [False, True]
    assert re.fullmatch("first.{1,20000}last", receipts.find("ada", adas).problem.detail, re.S)
    for other in range(1000):
        receipts.keep(str(other), long)
    assert receipts.find("ada", adas) is None


@pytest.mark.slow
@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_click_gets_its_result_and_no_receipt_uploads_again(
    arena, server, token, page, scripts
):
    from playwright.sync_api import expect

    def choose(path):
        page.get_by_label("Your bot").set_input_files(path)

    def upload(path, role, said):
        choose(path)
        page.get_by_role("button", name="Upload").click(click_count=2 if scripts else 1)
        expect(page.get_by_role(role)).to_contain_text(said, timeout=60_000)

    secret = token("ada")
    server.start("start_time = 20\nmax_size = 1", "--root-path", "/league")
    if not scripts:
        page = page.context.browser.new_page(java_script_enabled=False)
    page.goto(f"{server.url}/sign-in")
    page.get_by_label("Your token").fill(secret)
    page.get_by_role("button", name="Sign in").click()
    page.goto(f"{server.url}/enter")

    choose(write_bot("import time; time.sleep(1)\nplay = sound"))
    box = page.get_by_role("button", name="Upload").bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    wait_until(lambda: descendants(server._processes[0]))
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(page.get_by_role("status")).to_contain_text("ada is now version 1", timeout=60_000)
    assert attempts("ada") == 1

    upload(write_bot(on_turn("1 / 0")), "alert", "Traceback")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Traceback")
    upload(write_bot(), "status", "ada is now version 2")
    page.go_back()
    page.go_back()
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("no longer active: version 2 has")
    assert (attempts("ada"), arena.json("bots")["bots"][0]["version"]) == (3, 2)
    arena("retire", "ada")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("the bot is retired")
    expect(page.get_by_role("link", name="See your bots")).to_have_attribute("href", "/league/home")

    Path("large.zip").write_bytes(LARGE)
    if scripts:
        choose("large.zip")
        expect(page.locator("#upload-note")).to_have_text("That is too large. A bot may take 1 MB.")
        assert not page.evaluate("document.getElementById('upload').checkValidity()")
    else:
        upload("large.zip", "alert", "A bot may take 1 MB")
        arena("token", "revoke", "ada")
        upload("large.zip", "alert", "unknown or revoked")
