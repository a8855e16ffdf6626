"""The figures in docs/performance.md. Each is a ratio within one run, or a size."""

import os

# As in the `arena` command. NumPy's idle threads spin, and that would count as CPU time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
