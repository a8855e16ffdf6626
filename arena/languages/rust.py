"""Rust, which is built into an executable by rustc alone. Cargo would run an entry's build.rs."""

import posixpath
import re
import sys
import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.languages import c, executable
from arena.languages.base import Language, suffix_of
from arena.languages.compiler import (
    Compiler,
    FailedError,
    Job,
    Toolchain,
    ask,
    first_match,
    not_fetched,
    on_path,
)

_UNKNOWN_CRATE = (
    r"(?:(?:unlinked|undeclared|missing|external|find) crate(?: or module| for)?) `(\w+)`"
)
_INHERITED = dict[str, bool]  # as in `edition.workspace = true`


class _Package(Struct):
    name: str = "bot"
    version: str | _INHERITED = "0.0.0"
    edition: str | _INHERITED = "2015"


class _Library(Struct, rename="kebab"):
    name: str = ""
    path: str = "src/lib.rs"
    proc_macro: bool = False


class _Dependency(Struct):
    path: str | None = None


class _Workspace(Struct):
    package: _Package = msgspec.field(default_factory=_Package)


class _Manifest(Struct):
    """The parts of a Cargo.toml that a build heeds."""

    package: _Package = msgspec.field(default_factory=lambda: _Package(edition="2021"))
    lib: _Library = msgspec.field(default_factory=_Library)
    dependencies: dict[str, str | _Dependency] = {}
    features: dict[str, list[str]] = {}
    workspace: _Workspace | None = None


def _find(binary: Path) -> Toolchain:
    # What is on PATH may be rustup's proxy, which would read the entry's choice of toolchain.
    root = Path(ask(binary, "--print", "sysroot", env={"RUSTUP_AUTO_INSTALL": "0"}))
    rustc = root / "bin" / binary.name
    if sys.platform == "win32":  # There it finds its own linker.
        return Toolchain(command=(str(rustc),), files=(), path=(str(rustc.parent),))
    linker = c.find(on_path("cc", "The C compiler, which links Rust programs,"))
    own = [rustc, *root.glob("lib*/rustlib"), *root.glob("lib*/*.so*")]
    return Toolchain(
        command=(str(rustc), f"-Clinker={linker.command[0]}"),
        files=(*map(str, own), *linker.files),
        path=linker.path,
        link=("-Ctarget-feature=+crt-static",) if "-static" in linker.link else (),
    )


class _Crates:
    """Builds a program, its package's library, and the crates that the entry holds for them."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._libraries: dict[str, str | None] = {}  # by the path of each one's Cargo.toml
        self._absent: set[str] = set()

    def build(self) -> dict[str, bytes]:
        job = self._job
        manifest = job.nearest("Cargo.toml", job.main) or "Cargo.toml"
        flags = self._externs(manifest)
        name = _crate_name(self._read(manifest))
        # A library that nothing names may be a module of the program, and not build by itself.
        is_named = _mentions(job, rf"\b(?:use|crate) {name}\b|\b{name}::")
        if is_named and (library := self._library(manifest)):
            flags.append(f"--extern={name}={library}")
        flags += ["--crate-name=bot", "--crate-type=bin", "-Cstrip=symbols"]
        self._compile(manifest, job.main, executable.BUILT, flags)
        return {executable.RUNTIME.entry: job.read(executable.BUILT)}

    def _library(self, manifest: str) -> str | None:
        """Build a package's library if it has one, and give its path."""
        if manifest not in self._libraries:
            self._libraries[manifest] = None  # so that a cycle ends
            read = self._read(manifest)
            source, name = _beside(manifest, read.lib.path), _crate_name(read)
            if read.lib.proc_macro:
                raise FailedError(f"needs the procedural macro {name}, which a build doesn't run")
            if len(self._libraries) > 100:
                raise FailedError("holds more than 100 crates")
            if source in self._job.files and source != self._job.main:
                number = len(self._libraries)
                made = f"../out/lib{name}-{number}.rlib"
                flags = [f"--crate-name={name}", "--crate-type=rlib", f"-Cmetadata={number}"]
                self._compile(manifest, source, made, flags + self._externs(manifest))
                self._libraries[manifest] = made
        return self._libraries[manifest]

    def _externs(self, manifest: str) -> list[str]:
        flags = []
        for key, given in self._read(manifest).dependencies.items():
            path = given.path if isinstance(given, _Dependency) else None
            if path and (library := self._library(_beside(manifest, f"{path}/Cargo.toml"))):
                flags.append(f"--extern={_identifier(key)}={library}")
            else:
                self._absent.add(_identifier(key))
        return flags

    def _compile(self, manifest: str, source: str, made: str, flags: list[str]) -> None:
        job, read = self._job, self._read(manifest)
        features = ["default"]
        for feature in features:
            features += sorted(set(read.features.get(feature, [])) - set(features))
        # This names the entry's root, both now and in play, and is the same for every build.
        root = "/proc/self/cwd" if sys.platform.startswith("linux") else str(job.root)
        env = {
            "CARGO_MANIFEST_DIR": f"{root}/{posixpath.dirname(manifest)}",
            "CARGO_PKG_NAME": read.package.name,
            "CARGO_PKG_VERSION": self._setting(manifest, "version"),
        }
        outcome = job.attempt(
            *(f"./{source}", "-o", made, f"--edition={self._setting(manifest, 'edition')}"),
            *("-Copt-level=3", "-Ccodegen-units=1", "-Awarnings", "-Ldependency=../out"),
            *(f"--remap-path-prefix={job.root}=.", *job.toolchain.link, *flags),
            *(f'--cfg=feature="{feature}"' for feature in features),
            env=env,
        )
        if not outcome.status:
            return
        unknown = first_match(_UNKNOWN_CRATE, outcome.output)
        if unknown and (unknown[1] in self._absent or _is_imported(job, manifest, unknown[1])):
            instead = "use only the standard library, or put the crate's source in the entry"
            raise not_fetched("crate", unknown[1], instead, outcome.output)
        raise FailedError(None, outcome.output)

    def _setting(self, manifest: str, key: str) -> str:
        value = getattr(self._read(manifest).package, key)
        above: str | None = manifest
        while above and not isinstance(value, str):
            if workspace := self._read(above).workspace:
                return str(getattr(workspace.package, key))
            above = self._job.nearest("Cargo.toml", posixpath.dirname(above))
        return value if isinstance(value, str) else str(getattr(_Manifest().package, key))

    def _read(self, manifest: str) -> _Manifest:
        if len(self._job.files.get(manifest, b"")) > 50_000:
            raise FailedError(f"has a {manifest} that is too long")
        try:
            text = self._job.files.get(manifest, b"").decode("utf-8-sig")
            return msgspec.convert(tomllib.loads(text), _Manifest)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise FailedError(f"has an error in {manifest}: {error}") from None


def _is_imported(job: Job, manifest: str, name: str) -> bool:
    """Say whether a name seems to be a crate's, in an entry that has no Cargo.toml to tell."""
    is_own = any(name in Path(path).with_suffix("").parts for path in job.files)
    is_used = _mentions(job, rf"\b(?:use|crate) {name}\b")
    return manifest not in job.files and is_used and not is_own


def _mentions(job: Job, pattern: str) -> bool:
    mention = re.compile(pattern.encode())
    return any(mention.search(job.files[path]) for path in job.files if suffix_of(path) == ".rs")


def _crate_name(manifest: _Manifest) -> str:
    return _identifier(manifest.lib.name or manifest.package.name)


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name[:100], flags=re.ASCII)


def _beside(manifest: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(manifest), path))


LANGUAGE = Language(
    key="rust",
    name="Rust",
    suffixes=(".rs",),
    starter="starter.rs",
    main=re.compile(rb"\bfn\s{1,99}main\s{0,99}\("),
    runtime=executable.RUNTIME,
    compiler=Compiler(
        binary="rustc",
        find=_find,
        build=lambda job: _Crates(job).build(),
        trivial="fn main() {}",
        error=r"^error(?:\[\w+\])?: (?P<cause>.*)\n *--> (?P<file>.*):(?P<line>\d+):\d+$",
    ),
)
