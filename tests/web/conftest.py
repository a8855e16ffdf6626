import pytest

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
def organiser(arena):
    return arena("token", "create", "boss", "--organiser").stdout.removesuffix("\n")
