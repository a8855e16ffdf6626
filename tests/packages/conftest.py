import pytest

from tests.packages.site import Site


@pytest.fixture
def site(_own_folder, monkeypatch):
    made = Site("site")
    monkeypatch.syspath_prepend(made.folder)
    return made
