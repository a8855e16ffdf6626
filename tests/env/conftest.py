import pytest


@pytest.fixture
def rl():
    """The package under test, which needs the extra of this name."""
    return pytest.importorskip("arena.env", reason="The extra rl is not installed.")
