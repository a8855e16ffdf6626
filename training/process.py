"""Sets a process up for the many small matrices of training and attacks."""

import numpy as np
from threadpoolctl import threadpool_limits


def prepare() -> None:
    # The matrices are too small to gain from threads, and the result must not depend on the cores.
    threadpool_limits(1)
    # Freeing one large block makes glibc keep its heap, which saves a quarter of the time.
    np.empty(31 * 2**20, np.uint8)
