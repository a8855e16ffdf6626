"""Fits well-known packages to the sandbox: above all to one thread, whatever a bot asks for."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

PACKAGE_ENV = {
    "JOBLIB_MULTIPROCESSING": "0",  # With this, every n_jobs means 1.
    "NUMEXPR_NUM_THREADS": "1",
    "ORT_INTRA_OP_NUM_THREADS": "1",
    # Or importing ONNX Runtime starts a thread, and opens a database that all its processes share.
    "ORT_DISABLE_TELEMETRY": "1",
}
CONFINED_PACKAGE_ENV = {
    **PACKAGE_ENV,
    "OMP_THREAD_LIMIT": "1",  # also where a saved model names a number of threads
    # LLVM's OpenMP, which conda uses, would abort when it may not pick a core.
    "KMP_AFFINITY": "disabled",
    "KMP_INIT_AT_FORK": "FALSE",  # or it would start afresh in each child, before that is confined
    "TORCHINDUCTOR_CACHE_DIR": "/",  # PyTorch's optimisers want it to exist, and leave it alone.
    "MALLOC_ARENA_MAX": "1",  # or the importing thread's memory would be set apart
}


def _onnxruntime(module: Any) -> None:
    create = module.InferenceSession.__init__

    @functools.wraps(create)
    def init(
        self: Any, path_or_bytes: Any, sess_options: Any = None, *more: Any, **named: Any
    ) -> None:
        options = sess_options or module.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        create(self, path_or_bytes, options, *more, **named)

    module.InferenceSession.__init__ = init


def _torch(module: Any) -> None:
    set_num_threads = module.set_num_threads
    module.set_num_threads = lambda count: set_num_threads(min(count, 1))
    # It picks its kernels once, and only a template may read what the processor offers.
    with contextlib.suppress(AttributeError):
        module.backends.cpu.get_cpu_capability()


def _threadpoolctl(module: Any) -> None:
    # It would look in /proc for pools of threads to resize, and there are none.
    module.ThreadpoolController._load_libraries = lambda self: None


# Each is called with its module, once that is imported in the sandbox.
ADAPTERS: dict[str, Callable[[Any], None]] = {
    "onnxruntime": _onnxruntime,
    "threadpoolctl": _threadpoolctl,
    "torch": _torch,
}
