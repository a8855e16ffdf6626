"""The site under a path, behind a real nginx that has the manual's settings and speaks TLS."""

import re
import socket
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.docs.pages import blocks
from tests.support import need, wait_until, write_bot
from tests.web.server import make_certificate, sign_in

pytestmark = pytest.mark.slow

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    {folders}
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(server, monkeypatch):
    """Starts the site and nginx, and gives the address that visitors have."""
    nginx, started = need("nginx"), []
    make_certificate()
    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start(settings, *changes):
        server.start(settings, "--root-path", "/league")
        (location,) = blocks("hosting.md", "nginx")
        for old, new in (("http://127.0.0.1:8000", server.url.removesuffix("/league")), *changes):
            assert old in location
            location = location.replace(old, new)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        Path("nginx.conf").write_text(NGINX.format(port=port, location=location, folders=folders))
        started.append(
            subprocess.Popen([nginx, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "stderr"])
        )
        wait_until(lambda: listens(port))
        return f"https://127.0.0.1:{port}/league"

    yield start
    for process in started:
        process.terminate()
        process.wait()


def large_bot(megabytes):
    Path("large").mkdir(exist_ok=True)
    Path("large/weights.bin").write_bytes(ssl.RAND_bytes(megabytes * 2**20))
    return write_bot(name="large/bot.py").parent


def test_every_link_stays_under_the_path_and_the_cookie_is_secure(
    samples, proxied, organiser, page
):
    samples("ladder", "--games", 2, "--until-idle")
    samples("tournament", "--games", 12, "--table-size", 2, "--knockout", "--tie-games", 2)
    url = proxied("games = 8")
    sign_in(page, url, organiser)
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/league/")
    page.get_by_role("link", name="Upload", exact=True).click()
    page.get_by_label("Your bot").set_input_files(write_bot())
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("main")).to_contain_text("version 1", timeout=60_000)

    trust = ssl.create_default_context(cafile="cert.pem")
    with httpx.Client(verify=trust, trust_env=False, cookies={"arena_token": organiser}) as http:
        assert http.get(url, follow_redirects=True).url == f"{url}/"
        assert http.get(f"{url}/enter/", follow_redirects=True).url == f"{url}/enter"
        waiting, kinds = [httpx.URL(f"{url}/")], set()
        while waiting:
            answer = http.get(waiting.pop())
            assert answer.status_code == 200, answer.url
            is_page = "html" in answer.headers["content-type"]
            for how, link in re.findall(r' (href|src|action)="([^"#]+)', answer.text * is_page):
                address = answer.url.join(link.replace("&amp;", "&"))
                assert str(address).startswith(f"{url}/"), (answer.url, link)
                kind = (re.sub(r"\d+", "N", address.path), *address.params.keys())
                if how != "action" and kind not in kinds:
                    kinds.add(kind)
                    waiting.append(address)
    seen = {path.removeprefix("/league") for path, *_ in kinds}
    assert {"/games/N", "/admin/preview/games/N", "/seasons/N", "/static/replay.js"} <= seen


def test_a_large_upload_is_told_why_it_was_refused(arena, proxied, token, monkeypatch):
    def send(url, megabytes=8, status=1):
        return arena("submit", large_bot(megabytes), "--server", url, status=status).output

    url = proxied("max_size = 10")
    monkeypatch.setenv("ARENA_TOKEN", "wrong")
    assert "unknown or revoked" in send(url)
    monkeypatch.setenv("ARENA_TOKEN", token("ada"))
    assert "10 MB" in send(url, 12)
    assert "Submitted ada as version 1" in send(url, status=0)
    assert "Uploads closed" in send(proxied("closes_at = 2001-02-03T04:05:00Z"))
    assert "too large" in send(
        proxied("games = 8", ("client_max_body_size 51m", "client_max_body_size 1m"))
    )
