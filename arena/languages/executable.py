"""Linux executables, whether an author hands one in or the arena builds it."""

from arena.languages.base import ONE_ARENA, Runtime

MAGIC = b"\x7fELF"
BUILT = "../out/bot.exe"  # where a build puts it; on Windows, a compiler would add this suffix
_ONE_THREAD = (("GOMAXPROCS", "1"), ("OMP_NUM_THREADS", "1"), ("RAYON_NUM_THREADS", "1"))

RUNTIME = Runtime(
    name="executable",
    entry="bot",
    env=(*_ONE_THREAD, ONE_ARENA),
    out_of_memory=("std::bad_alloc", "memory allocation of", "out of memory"),
)
