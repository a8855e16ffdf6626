"""C++, which is built into an executable."""

from arena.languages import c, executable
from arena.languages.base import Language
from arena.languages.compiler import Compiler

LANGUAGE = Language(
    key="cpp",
    name="C++",
    suffixes=(".cpp", ".cc", ".cxx", ".c++"),
    starter="starter.cpp",
    main=c.LANGUAGE.main,
    runtime=executable.RUNTIME,
    compiler=Compiler(binary="c++"),
)
