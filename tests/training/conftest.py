import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True)
def _one_thread():
    """On a busy machine, NumPy's threads make small matrices many times slower."""
    with threadpool_limits(1):
        yield
