"""JavaScript, which Node.js runs."""

import os
import re
from pathlib import Path

from arena.languages.base import ONE_ARENA, Language, Runtime

_NODE_BUILT_INS = ("acorn", "acorn-walk", "amaro", "cjs-module-lexer", "minimatch", "undici")


def _node_files(binary: Path) -> tuple[str, ...]:
    """List the libraries, locale data and built-in modules that some builds keep apart."""
    # Fedora's are named one by one, since the organiser's own packages are installed beside them.
    fedora = ["share/node*/icudata", *(f"lib/node_modules*/{name}" for name in _NODE_BUILT_INS)]
    patterns = ("lib/*.so*", "share/nodejs", *fedora)
    return tuple(sorted(str(path) for one in patterns for path in binary.parent.parent.glob(one)))


RUNTIME = Runtime(
    name="Node.js",
    entry="bot.js",
    binary="node",
    arguments=("--max-old-space-size={heap}", "--max-semi-space-size=4", "--v8-pool-size=1"),
    # By default each WebAssembly memory maps 10 GB, far past the address-space limit.
    newer_arguments=("--disable-wasm-trap-handler", "--wasm-max-mem-pages={pages}"),
    if_older="its bots can't use WebAssembly, which takes Node.js 20.15, 22.2 or later",
    probe=("--eval", "require('readline')"),
    env=(("OPENSSL_CONF", os.devnull), ONE_ARENA),
    readable=_node_files,
    reads_own_stat=True,  # for process.memoryUsage()
    out_of_memory=(
        "out of memory",
        "allocation failed",
        "FatalProcessOutOfMemory",  # in a stack trace so long that it hides the first
        # WebAssembly's
        "could not allocate memory",
        "Unable to grow instance memory",
        "Cannot allocate Wasm memory",
    ),
    uncaught=r"^(?P<file>[^\s:]+\.[cm]?[jt]s):(?P<line>\d+)\n(?:.*\n){1,4}?(?P<cause>\w*Error\b.*)",
)
LANGUAGE = Language(
    key="javascript",
    name="JavaScript",
    suffixes=(".js", ".mjs", ".cjs"),
    starter="starter.js",
    main=re.compile(rb"\bstdin\b|\breadFileSync\(0\b|\breadSync\(0\b"),
    forwards=re.compile(rb"\b(?:import|require)\b"),
    runtime=RUNTIME,
)
