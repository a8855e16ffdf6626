import logging
import os
import secrets

import pytest
import sqlalchemy
from hypothesis import settings

from arena.programs.samples import samples_folder
from arena.sandbox.choose import sandbox_obstacle
from tests.support import Arena, need

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that a test was lost."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ARENA_DB", "ARENA_NO_SANDBOX", "COLUMNS", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [])
    yield
    logging.getLogger("arena").setLevel(logging.NOTSET)


@pytest.fixture
def sandbox():
    if obstacle := sandbox_obstacle():
        pytest.skip(f"The sandbox can't run here: {obstacle}.")


@pytest.fixture
def arena(sandbox):
    return Arena()


@pytest.fixture
def samples(arena):
    """An arena that holds the samples, but for the champion, which is slower."""
    arena("submit", "--no-check", *samples_folder().glob("*.py"))
    return arena


@pytest.fixture
def postgres_admin():
    """A connection to the server that ARENA_TEST_POSTGRES names."""
    server = os.environ.get("ARENA_TEST_POSTGRES")
    if not server:
        pytest.skip("ARENA_TEST_POSTGRES names no PostgreSQL server to test with.")
    url = sqlalchemy.make_url(server).set(drivername="postgresql+psycopg")
    admin = sqlalchemy.create_engine(url, isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        yield connection
    admin.dispose()


@pytest.fixture
def postgres_url(postgres_admin, request):
    """An empty database of its own. A parameter chooses its encoding."""
    name, encoding = f"test_{secrets.token_hex(6)}", getattr(request, "param", "UTF8")
    postgres_admin.exec_driver_sql(
        f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0"
    )
    url = postgres_admin.engine.url.set(drivername="postgresql", database=name)
    yield url.render_as_string(hide_password=False)
    postgres_admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def target(request, monkeypatch):
    """Each kind of database in turn, which the command uses too."""
    chosen = "arena.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    monkeypatch.setenv("ARENA_DB", chosen)
    return chosen


@pytest.fixture
def page():
    """A page in Chromium that may not fail, or reach for anything but the site."""
    from playwright.sync_api import sync_playwright  # Some of CI's environments lack it.

    troubles = []

    def watch(request):
        if not request.url.startswith(("http://127.0.0.1:", "https://127.0.0.1:", "file:")):
            troubles.append(request.url)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"))
        opened = browser.new_page(
            ignore_https_errors=True
        )  # The tests sign their own certificates.
        opened.on("request", watch)
        opened.on("pageerror", troubles.append)
        opened.on("dialog", troubles.append)
        opened.on(
            "console", lambda said: "Security Policy" in said.text and troubles.append(said.text)
        )
        yield opened
    assert troubles == []
