"""TypeScript, which is built into JavaScript.

Types are dropped unchecked, as Node.js and tsx drop them: without the author's @types packages,
sound programs would have type errors. Each file's JavaScript goes beside it, so that paths to data
and to node_modules hold, and its imports are changed to name the files that were built.
"""

import json
import posixpath
import re
from functools import cache
from pathlib import Path

from arena.languages import javascript
from arena.languages.base import Language, suffix_of
from arena.languages.compiler import (
    BrokenError,
    Compiler,
    FailedError,
    Job,
    Toolchain,
    ask,
    first_match,
    not_fetched,
    on_path,
)

_EMITTED = {".ts": ".js", ".mts": ".mjs", ".cts": ".cjs"}
_ERROR = r"^(?P<file>.+)\((?P<line>\d+),\d+\): error(?: TS\d+)?: (?P<cause>.*)"
_NAME = r"""["']([^"'\n]{1,999})["']"""
_STATIC_IMPORT = re.compile(rf"\b(?:from|import)\s{{0,99}}{_NAME}")
_ANY_IMPORT = re.compile(rf"\b(?:from|import|require)[\s(]{{0,99}}{_NAME}")
# tsc puts each import on one line, which tells it from the same words in a string.
_EMITTED_IMPORT = re.compile(
    rf"(\b(?:require|import)\(|^import |^(?:import|export) [^\"'\n]*\bfrom ){_NAME}", re.MULTILINE
)
_OPTIONS = {
    "target": "es2022",
    "useDefineForClassFields": False,
    "moduleDetection": "force",
    "esModuleInterop": True,
    "removeComments": True,
    "inlineSourceMap": True,
    "inlineSources": True,
    "newLine": "lf",
    "types": [],
    # With no library, tsc reports syntax errors, skips the checking of types, and still emits.
    "noLib": True,
}
# Gives the line of the source that a line of an emitted file came from.
_SOURCE_LINE = """
const [, file, line] = process.argv;
const encoded = require("fs").readFileSync(file, "utf8").split("base64,").pop();
const map = new (require("module").SourceMap)(JSON.parse(Buffer.from(encoded, "base64")));
String((map.findEntry(line - 1, 1e6).originalLine ?? 0) + 1)
"""
# This is sound whether or not the entry's package.json makes it a module.
_START = """\
Promise.all([import("node:module"), import("node:path")]).then(([modules, path]) => {
  process.setSourceMapsEnabled(true);
  process.argv[1] = path.resolve(%s);
  setImmediate(() => modules.default.runMain());
});
"""


def _find(binary: Path) -> Toolchain:
    """Find the package behind npm's link, or behind conda's, pnpm's or Windows's script."""
    folder = binary.resolve().parent
    places = ("..", "../lib/node_modules/typescript", "node_modules/typescript", "../typescript")
    packages = ((folder / place).resolve() for place in places)
    package = next((path for path in packages if (path / "lib/tsc.js").is_file()), None)
    if not package:
        raise BrokenError("the typescript package is not beside it")
    node = _node()
    command = (str(node), str(package / "lib/tsc.js"))
    files = (str(package), str(node), *javascript.RUNTIME.readable(node))
    # From version 7 the compiler is a native program, in a package of its own.
    for above in (package / "node_modules", package.parent):
        for native in above.glob("@typescript/typescript-*/lib/tsc*"):
            if native.name in ("tsc", "tsc.exe"):
                return _toolchain((str(native),), (*files, str(native.parent)), package)
    return _toolchain(command, files, package)


def _toolchain(command: tuple[str, ...], files: tuple[str, ...], package: Path) -> Toolchain:
    env = (*javascript.RUNTIME.env, ("GOMAXPROCS", "2"), ("GODEBUG", "asyncpreemptoff=1"))
    version = json.loads((package / "package.json").read_bytes())["version"]
    return Toolchain(command=command, files=files, env=env, version=version)


def _node() -> Path:
    return on_path("node", javascript.RUNTIME.name).resolve()


def _build(job: Job) -> dict[str, bytes]:
    sources = _needed(job)
    # CommonJS forgives more, but has no top-level await and no import.meta.
    for as_modules in (True,) if ".mts" in map(suffix_of, sources) else (False, True):
        emitted = _emit(job, sources, as_modules)
        names = {
            path: path + (".mjs" if as_modules and suffix_of(path) != ".cts" else ".cjs")
            for path in sources
        }
        errors = (_syntax_error(job, path, names[path], code) for path, code in emitted.items())
        if not (error := next(filter(None, errors), None)):
            break
    else:
        raise FailedError(None, error or "")
    built = {names[path]: _link(job, path, code, names).encode() for path, code in emitted.items()}
    return {**built, javascript.RUNTIME.entry: (_START % json.dumps(names[job.main])).encode()}


def _needed(job: Job) -> list[str]:
    """List the main file and the TypeScript that it leads to."""
    needed = [job.main]
    for path in needed:
        names = set(_ANY_IMPORT.findall(job.scan(path)))
        found = {_resolve(job, path, name) or "" for name in names}
        needed += sorted(one for one in found - set(needed) if suffix_of(one) in _EMITTED)
    return needed


def _resolve(job: Job, importer: str, name: str) -> str | None:
    """Find the file that a relative import means, whichever suffix it gives or leaves out."""
    if not name.startswith("."):
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    endings = (".ts", ".mts", ".cts", ".js", ".json", "/index.ts", "/index.js")
    choices = (re.sub(r"\.([cm]?)js$", r".\1ts", path), path, *(path + end for end in endings))
    found = (one for one in map(posixpath.normpath, choices) if not one.endswith(".d.ts"))
    return next((one for one in found if one in job.files), None)


def _emit(job: Job, sources: list[str], as_modules: bool) -> dict[str, str]:
    options = {**_OPTIONS, "module": "es2022" if as_modules else "commonjs"}
    if job.toolchain.version.startswith(("4.", "5.")):  # Later ones have only sound ways.
        options["moduleResolution"] = "node"
    project = {"compilerOptions": options, "files": [f"entry/{path}" for path in sources]}
    job.write("../tsconfig.json", json.dumps(project).encode())
    made = {path: posixpath.splitext(path)[0] + _EMITTED[suffix_of(path)] for path in sources}
    for path in made.values():  # The author's own build must not pass for this one.
        if job.locate(path).is_file():
            job.locate(path).unlink()
    output = job.attempt("--project", "../tsconfig.json", "--pretty", "false").output
    output = re.sub(r"(?m)^error TS2318: Cannot find global type .*\n", "", output)
    if first_match(_ERROR, output) or not all(job.locate(path).exists() for path in made.values()):
        raise FailedError(None, output)
    return {source: job.read(path).decode(errors="replace") for source, path in made.items()}


def _syntax_error(job: Job, path: str, name: str, code: str) -> str | None:
    """Have Node.js parse what was emitted, for the errors that tsc only finds along with types'."""
    copy, node = f"../out/code{suffix_of(name)}", (str(_node()),)
    job.write(copy, code.encode())
    checked = job.attempt("--check", copy, command=node)
    if not checked.status:
        return None
    found = re.search(
        r"code\.[cm]js:(\d+)\n(?s:.*)^SyntaxError: (.*)", checked.output, re.MULTILINE
    )
    if not found:
        raise FailedError(None, checked.output)
    mapped = job.attempt("--print", _SOURCE_LINE, copy, found[1], command=node).output.split()
    return f"{path}({mapped[-1] if mapped else found[1]},1): error: {found[2]}\n"


def _link(job: Job, path: str, code: str, names: dict[str, str]) -> str:
    """Make a file's imports name what was built. Refuse one that can't be met."""
    source = job.files[path].decode(errors="replace")
    certain = {found[1]: found.start() for found in _STATIC_IMPORT.finditer(source)}

    def linked(found: re.Match[str]) -> str:
        name = found[2]
        if target := _resolve(job, path, name):
            folder = posixpath.dirname(f"/{path}")
            relative = posixpath.relpath(f"/{names.get(target, target)}", folder)
            return found[1] + json.dumps(f"./{relative}")
        if name in certain and name.startswith("."):
            line = source.count("\n", 0, certain[name]) + 1
            raise FailedError(f"does not compile: line {line} of {path}: there is no file {name}")
        if name in certain and not _is_available(job, name):
            instead = "use only Node.js's own modules, or hand in node_modules with it"
            raise not_fetched("package", name, instead)
        return found[0]

    return _EMITTED_IMPORT.sub(linked, code)


def _is_available(job: Job, name: str) -> bool:
    package = f"node_modules/{name.partition('/')[0]}/"
    if name.startswith(("node:", "#")) or any(package in path for path in job.files):
        return True
    return name in _built_in_modules(_node())


@cache
def _built_in_modules(node: Path) -> list[str]:
    return ask(node, "--print", "require('module').builtinModules.join(' ')").split()


LANGUAGE = Language(
    key="typescript",
    name="TypeScript",
    suffixes=tuple(_EMITTED),
    starter="starter.ts",
    main=javascript.LANGUAGE.main,
    forwards=javascript.LANGUAGE.forwards,
    runtime=javascript.RUNTIME,
    compiler=Compiler(
        binary="tsc",
        find=_find,
        build=_build,
        trivial="const dice: number = 5;",
        probe=("--version",),
        error=_ERROR,
    ),
)
