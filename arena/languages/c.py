"""C, which is built into an executable."""

import re

from arena.languages import executable
from arena.languages.base import Language
from arena.languages.compiler import Compiler

LANGUAGE = Language(
    key="c",
    name="C",
    suffixes=(".c",),
    starter="starter.c",
    main=re.compile(rb"\bmain\s{0,99}\([^()]{0,200}\)\s{0,99}(?:try\s{0,99})?(?:\{|->)"),
    runtime=executable.RUNTIME,
    compiler=Compiler(binary="cc"),
)
