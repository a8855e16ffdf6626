import pytest
from playwright.sync_api import sync_playwright

from tests.support import need
from tests.web.server import Server


@pytest.fixture
def server(sandbox):
    started = Server()
    yield started
    started.close()


@pytest.fixture
def token(arena):
    return lambda owner: arena("token", "create", owner).stdout.removesuffix("\n")


@pytest.fixture
def page():
    """A page in Chromium that may not fail, or reach for anything but the site."""
    troubles = []

    def watch(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:")):
            troubles.append(request.url)

    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=need("chromium")).new_page()
        opened.on("request", watch)
        opened.on("pageerror", troubles.append)
        opened.on("dialog", troubles.append)
        opened.on(
            "console", lambda said: "Security Policy" in said.text and troubles.append(said.text)
        )
        yield opened
    assert troubles == []
