"""TypeScript, which is built into JavaScript."""

from arena.languages import javascript
from arena.languages.base import Language
from arena.languages.compiler import Compiler

LANGUAGE = Language(
    key="typescript",
    name="TypeScript",
    suffixes=(".ts", ".mts", ".cts"),
    starter="starter.ts",
    main=javascript.LANGUAGE.main,
    runtime=javascript.RUNTIME,
    compiler=Compiler(binary="tsc"),
)
