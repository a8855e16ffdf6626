"""Rust, which is built into an executable."""

import re

from arena.languages import executable
from arena.languages.base import Language
from arena.languages.compiler import Compiler

LANGUAGE = Language(
    key="rust",
    name="Rust",
    suffixes=(".rs",),
    starter="starter.rs",
    main=re.compile(rb"\bfn\s{1,99}main\s{0,99}\("),
    runtime=executable.RUNTIME,
    compiler=Compiler(binary="rustc"),
)
