"""Go, which is built into an executable."""

import re

from arena.languages import executable
from arena.languages.base import Language
from arena.languages.compiler import Compiler

LANGUAGE = Language(
    key="go",
    name="Go",
    suffixes=(".go",),
    starter="starter.go",
    main=re.compile(rb"^func main\(", re.MULTILINE),
    runtime=executable.RUNTIME,
    compiler=Compiler(binary="go"),
)
