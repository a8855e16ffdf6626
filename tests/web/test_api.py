import json
import re
import shutil
import signal
import ssl
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from importlib import metadata
from pathlib import Path

import pytest

from tests.support import SEED, descendants, holds, need, on_turn, wait_until, write_bot

BOT = b"def play(view): return 'dudo' if view.bid else view.legal_bids[0]"
FLAKY = b"def play(view):\n print('my output')\n assert view.game != 3, 'my secret'\n" + BOT[15:]


def test_an_upload_is_a_version_of_its_owners_bot(target, server, token):
    ada, bo = token("ada"), token("bo")
    server.start()
    first = server.upload(ada, BOT, "../../odds.PY")
    assert (first.status_code, first.json()) == (
        201,
        {"name": "ada", "version": 1, "change": "new", "warnings": []},
    )
    assert server.upload(bo, BOT).json()["name"] == "bo"
    assert server.upload(ada, BOT + b" # 2").json()["version"] == 2
    assert server.upload(ada, BOT, label="accomplice").status_code == 409
    assert [bot["name"] for bot in server.http.get("/api/bots").json()["bots"]] == ["ada", "bo"]


def test_bad_uploads_get_their_reason(arena, server, token):
    ada = token("ada")
    server.start("uploads_per_hour = 4")
    broken = server.upload(ada, b"def play(view):\n    return 1 / 0", "mine.py")
    assert broken.status_code == 422
    assert "line 2 of mine.py" in broken.json()["error"]
    assert "Traceback" in broken.json()["detail"]
    assert (
        server.upload(ada, b"{}", "mine.ipynb")
        .json()["error"]
        .startswith("mine.ipynb is not a readable notebook")
    )
    signed = {"Authorization": f"Bearer {ada}"}
    assert server.http.post("/api/bots", data={"file": "x"}, headers=signed).status_code == 400
    mangled = {**signed, "Content-Type": "multipart/form-data; boundary=x"}
    assert server.http.post("/api/bots", content=b"junk", headers=mangled).status_code == 400
    assert server.http.post("/api/bots", content=iter([BOT]), headers=signed).status_code == 411
    too_big = HTTPConnection(server.url.removeprefix("http://"))
    too_big.request("POST", "/api/bots", headers={**signed, "Content-Length": str(10**9)})
    assert too_big.getresponse().status == 413  # with none of it sent
    too_often = server.upload(ada, BOT)
    assert (too_often.status_code, int(too_often.headers["Retry-After"]) > 3000) == (429, True)
    arena("token", "revoke", "ada")
    assert [server.upload(each, BOT).status_code for each in (ada, "guess")] == [401, 401]
    assert server.http.get("/api/bots").json() == {"bots": []}
    assert ada.encode() not in b"".join(path.read_bytes() for path in Path().glob("arena.db*"))


@pytest.mark.slow
def test_slow_checks_hold_up_no_page_and_no_owner_queues_twice(server, token):
    tokens = [token(name) for name in "abc"]
    server.start("start_time = 2")
    with ThreadPoolExecutor(6) as pool:
        sent = [pool.submit(server.upload, each, b"while True: pass") for each in tokens * 2]
        wait_until(lambda: sum(one.done() for one in sent) >= 3)
        assert server.http.get("/enter").status_code == 200
        assert not all(one.done() for one in sent)
    assert sorted(one.result().status_code for one in sent) == [422] * 3 + [429] * 3


def test_after_closing_only_the_organiser_can_enter_a_bot(arena, server, token):
    ada = token("ada")
    server.start("closes_at = 2001-02-03T04:05:00+01:00")
    late = server.upload(ada, BOT)
    assert (late.status_code, late.json()["error"]) == (
        403,
        "Uploads closed at 2001-02-03 03:05 UTC.",
    )
    assert "Uploads closed" in server.http.get("/enter").text
    arena("submit", write_bot(), "--owner", "ada")
    (upload,) = arena.json("uploads")["uploads"]
    assert (upload["bot"], upload["by_organiser"]) == ("ada", True)


def test_without_the_sandbox_nothing_is_uploaded(server, token):
    ada = token("ada")
    refused = server.start("games = 8", "--no-sandbox").upload(ada, BOT)
    assert (refused.status_code, "no sandbox" in refused.text) == (403, True)


def test_results_are_public_and_code_is_its_owners(samples, server, token):
    ada, bo = token("ada"), token("bo")
    server.start(f"seed = '{SEED}'\nrules = 'calza'\nmove_time = 0.5\nname = 'The \"Cup\" 🎲'")
    assert server.upload(ada, FLAKY).status_code == 201
    get = server.http.get
    assert not [
        path for path in ("/", "/enter", "/api/contest", "/contest.toml") if SEED in get(path).text
    ]
    Path("theirs.toml").write_bytes(get("/contest.toml").content)
    samples("tournament", "theirs.toml", "--bots", "ada,odds", "--games", 30, "--match-games", 5)
    assert samples.json("tournaments") == get("/api/tournaments").json()
    assert samples.export()[0]["rules"] == get("/api/contest").json()["rules"]
    assert get("/api/ratings").json() == samples.json("ratings")
    assert get("/api/head-to-head").json() == samples.json("head-to-head")

    first = get("/api/bot/games?name=ada").json()
    rest = get(f"/api/bot/games?name=ada&before={first['next_before']}").json()
    assert [game["id"] for game in first["games"] + rest["games"]] == list(range(30, 0, -1))
    faulty = get("/api/bot/games?name=ada&result=faults").json()["games"]
    assert [game["fault"] for game in faulty] == ["crash"] * 6
    game = faulty[0]["id"]
    pages = ("/bot?name=ada", "/api/bot?name=ada", f"/games/{game}", f"/games/{game}/download")
    others = {"Authorization": f"Bearer {bo}"}
    for path in (*pages, f"/api/games/{game}", f"/api/games/{game}/replay"):
        shown = get(path, headers=others)
        assert (shown.status_code, "my secret" in shown.text, "my output" in shown.text) == (
            200,
            False,
            False,
        )
    for path in ("/api/bot/logs?name=ada", "/api/bot/source?name=ada"):
        assert [get(path, headers=who).status_code for who in ({}, others)] == [403, 403]
        assert "my secret" in get(path, headers={"Authorization": f"Bearer {ada}"}).text
    missing = (
        "/api/games/999",
        "/api/bot?name=x",
        "/api/ratings?tournament=9",
        "/api/ratings?ladder=1",
    )
    assert {get(path).status_code for path in missing} == {404}
    assert get(f"/api/games/{10**30}").status_code == 400
    assert get("/api/bot?name=%00").status_code == 404

    described = get("/openapi.json").json()
    answer = described["paths"]["/api/ratings"]["get"]["responses"]["200"]["content"]
    kind = answer["application/json"]["schema"]["$ref"].rpartition("/")[2]
    assert described["components"]["schemas"][kind]["required"] == list(samples.json("ratings"))
    manual = (Path(__file__).parents[2] / "docs/reference.md").read_text()
    assert [path for path in described["paths"] if f" {path}`" not in manual] == []


def test_closing_its_terminal_stops_the_server_quietly(server):
    assert server.start().http.get("/enter").status_code == 200
    server.close(by=signal.SIGHUP)
    assert Path("serve.log").read_text().splitlines()[1:] == ["Interrupted."]


def test_a_hangup_lets_the_upload_in_hand_finish(server, token):
    ada = token("ada")
    server.start()
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(server.upload, ada, b"import time; time.sleep(0.2)\n" + BOT)
        wait_until(lambda: descendants(server._processes[0]))
        server.close(by=signal.SIGHUP)
    assert sent.result().status_code == 201


def test_another_site_cannot_send_the_forms(server, token):
    ada = token("ada")
    post = server.start().http.post
    for forged in ({"Origin": "https://other.invalid"}, {"Sec-Fetch-Site": "cross-site"}):
        assert post("/sign-in", data={"token": ada}, headers=forged).status_code == 403
    cookie = post("/sign-in", data={"token": ada}).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=lax" in cookie
    file = {"file": ("bot.py", BOT)}
    assert post("/enter", files=file, data={"key": "guess"}).status_code == 403
    assert post("/api/bots", files=file).status_code == 401  # The cookie is not enough.
    assert server.http.get("/api/bots").json() == {"bots": []}


def test_the_command_uploads_over_tls(arena, server, token, monkeypatch):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    subprocess.run([need("openssl"), *request.split(), *names], check=True, capture_output=True)
    monkeypatch.setenv("ARENA_TOKEN", token("ada"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    tls = ("--tls-cert", "cert.pem", "--tls-key", "key.pem")
    server.start("bots_per_owner = 2", *tls, verify=ssl.create_default_context(cafile="cert.pem"))
    cell = {"cell_type": "code", "source": "from helper import play\ndisplay(play)"}
    write_bot(json.dumps({"cells": [cell]}), "folder/mine.ipynb")
    write_bot(name="folder/helper.py")
    send = ("submit", "--server", server.url)
    assert "certificate" in arena.error(*send, "folder", status=1)
    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
    assert arena(*send, "folder").stdout == "Submitted ada as version 1.\n"
    assert arena(*send, write_bot(), "--name", "b").stdout == "Submitted ada:b as version 1.\n"
    assert "ZeroDivisionError" in arena(*send, write_bot(on_turn("1 / 0")), status=1).stderr
    port = server.url.rpartition(":")[2]
    assert "already in use" in arena.error("serve", "--port", port, status=1)


def test_source_is_built_on_upload_and_the_site_offers_what_its_host_has(arena, server, token):
    ada = token("ada")
    settings = "time_bank = 2.5\nmax_size = 2\npackages = ['Tomli_W']"
    get = server.start(settings, programs=("cc", "as", "ld")).http.get
    terms = get("/api/contest").json()
    assert (terms["languages"], terms["packages"]) == (
        ["python", "c"],
        {"tomli-w": metadata.version("tomli-w")},
    )
    assert re.findall(r'href="/starters/(\w+)"', get("/enter").text) == ["python", "c"]
    at_home = tomllib.loads(get("/contest.toml").text)
    assert holds(at_home, {"time_bank": 2.5, "max_size": 2, "packages": ["tomli-w"]})

    source = get("/starters/c").content
    assert server.upload(ada, source, "mine.c").status_code == 201
    theirs = get("/api/bot/source?name=ada", headers={"Authorization": f"Bearer {ada}"})
    assert (theirs.content, theirs.headers["Content-Disposition"][-6:]) == (source, "mine.c")
    broken = server.upload(ada, b"int main(void) {\n  return odds;\n}", "mine.c")
    assert broken.status_code == 422
    assert broken.json()["error"].startswith("mine.c does not compile: line 2 of mine.c")
    assert "return odds;" in broken.json()["detail"]
    lacking = server.upload(ada, get("/starters/go").content, "mine.go")
    assert lacking.status_code == 503
    assert "The Go compiler is not installed here. That is no fault of yours" in lacking.text
    assert server.upload(ada, bytes(3 * 2**20)).status_code == 413

    write_bot("import tomli_w\nplay = sound", "folder/agent.py")
    Path("folder/requirements.txt").write_text("tomli-w\npandas")
    packed = Path(shutil.make_archive("mine (1)", "gztar", "folder"))
    (warning,) = server.upload(ada, packed.read_bytes(), packed.name).json()["warnings"]
    assert warning.startswith("requirements.txt asks for pandas, which bots don't get")
