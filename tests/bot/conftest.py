import pytest

from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox.choose import sandbox_obstacle


@pytest.fixture(scope="module")
def runner():
    """One sandbox for many bots, since its template takes far longer to start than they do."""
    if obstacle := sandbox_obstacle():
        pytest.skip(f"The sandbox can't run here: {obstacle}.")
    with BotRunner(Limits(move_seconds=10), sandboxed=True) as shared:
        yield shared
