"""C++, which is built into an executable as C is."""

from functools import partial

from arena.languages import c, executable
from arena.languages.base import Language
from arena.languages.compiler import Compiler

LANGUAGE = Language(
    key="cpp",
    name="C++",
    suffixes=c.CPP_SUFFIXES,
    starter="starter.cpp",
    main=c.LANGUAGE.main,
    companions=c.LANGUAGE.companions,
    runtime=executable.RUNTIME,
    compiler=Compiler(
        binary="c++",
        find=partial(c.find, kind="c++"),
        build=c.build,
        trivial="#include <new>\nint main() { ::operator delete(::operator new(1)); }",
        error=c.COMPILER.error,
    ),
)
