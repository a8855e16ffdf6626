"""Defines what a compiler has to say about itself, and the job in which it builds an entry.

A language's module finds its toolchain, outside the sandbox and with no entry in sight. It then
picks the commands, which `Job.run` confines. Nothing that an entry holds is ever run as a command.
"""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from msgspec import Struct

from arena.errors import ArenaError, MachineError
from arena.sandbox.choose import open_workspace
from arena.sandbox.process import MB, PATIENCE_SECONDS
from arena.sandbox.tree import BuildLimits, Step
from arena.sandbox.workspace import FROM_OUTSIDE, Outcome, Workspace, killed_from_outside

# How GCC, Clang, rustc and Go report that one of their own processes was ended.
_KILLED = r"(?:Killed|Terminated) signal|signal:? (?:9|15|killed|terminated)\b|command: Killed"
_SCANNED_MB = 4
_DISK_FULL = r"(?i)no space left|quota exceeded"


class Toolchain(Struct, frozen=True, kw_only=True):
    """Says where a compiler is on this machine."""

    command: tuple[str, ...]  # begins with a whole path
    files: tuple[str, ...]  # the files and folders that a build may read and run
    path: tuple[str, ...] = ()  # the folders in which it looks for other programs
    env: tuple[tuple[str, str], ...] = ()
    link: tuple[str, ...] = ()  # the flags that make an executable need few libraries
    version: str = ""


class Compiler(Struct, frozen=True, kw_only=True):
    """Says how a language's source is built."""

    binary: str  # on PATH
    find: Callable[[Path], Toolchain]  # is given that binary, and may raise `BrokenError`
    build: Callable[["Job"], dict[str, bytes]]
    trivial: str  # a program that any sound toolchain builds
    # Arguments that show whether the toolchain starts, where building that program is slow.
    probe: tuple[str, ...] = ()
    # Finds the first error's `cause`, `file` and `line`, in time linear in the output.
    error: str


class BrokenError(Exception):
    """A toolchain is installed, but can't be used. The message may name paths."""


class FailedError(Exception):
    """A step failed, or the entry can't be built. Whose fault it is has yet to be settled."""

    def __init__(self, what: str | None = None, output: str = "") -> None:
        super().__init__(what, output)
        self.what = what  # None if the output has to tell
        self.output = output


class Job:
    """An entry's files in a workspace. Paths are from the entry's root, where steps run."""

    def __init__(
        self,
        workspace: Workspace,
        sandboxed: bool,
        toolchain: Toolchain,
        files: Mapping[str, bytes],
        main: str,
    ) -> None:
        self.workspace = workspace
        self.sandboxed = sandboxed
        self.toolchain = toolchain
        self.files = files
        self.main = main
        self.root = workspace.folder / "entry"
        self.originals: dict[str, str] = {}  # for a file that is compiled under another name
        self._scanned_bytes = 0
        for name in ("entry", "out", "scratch"):
            (workspace.folder / name).mkdir()
        for path, content in files.items():
            self.write(path, content)

    def locate(self, path: str) -> Path:
        found = Path(os.path.normpath(self.root / path))
        if self.workspace.folder not in found.parents:
            raise FailedError(f"holds {path!r}, a path that leaves its folder")
        return found

    def scan(self, path: str) -> str:
        """Give a source for the arena itself to look through, which no limit on a step bounds."""
        self._scanned_bytes += len(self.files[path])
        if self._scanned_bytes > _SCANNED_MB * MB:
            raise FailedError(f"has more than {_SCANNED_MB} MB of source; keep data in other files")
        return self.files[path].decode(errors="replace")

    def write(self, path: str, content: bytes) -> None:
        self.workspace.write(self.locate(path), content)

    def read(self, path: str) -> bytes:
        content = self.workspace.read(self.locate(path))
        if content is None:
            raise FailedError("compiles, but gives no program")
        return content

    def attempt(
        self,
        *arguments: str,
        command: tuple[str, ...] = (),
        cwd: str = ".",
        env: Mapping[str, str] = {},
    ) -> Outcome:
        """Run the compiler, or another command of its toolchain. Only a limit makes this raise."""
        usual = {
            "PATH": os.pathsep.join(self.toolchain.path),
            "LC_ALL": "C.UTF-8",
            "MALLOC_ARENA_MAX": "1",
            "SOURCE_DATE_EPOCH": "0",
            # Not a whole path, which a program could have compiled in.
            **dict.fromkeys(
                ("TMPDIR", "TMP"), os.path.relpath(self.locate("../scratch"), self.root)
            ),
        }
        step = Step(
            argv=(*(command or self.toolchain.command), *arguments),
            cwd=self.locate(cwd),
            env={**usual, **dict(self.toolchain.env), **env},
            toolchain=self.toolchain.files,
        )
        if any("\0" in word for word in (*step.argv, *step.env.values())):
            raise FailedError("has a name with a null character in it")
        outcome = self.workspace.run(step)
        if outcome.overstep:
            raise FailedError(outcome.overstep, outcome.output)
        return outcome

    def run(self, *arguments: str, cwd: str = ".", env: Mapping[str, str] = {}) -> None:
        """Run the compiler, and raise `FailedError` unless it succeeds."""
        outcome = self.attempt(*arguments, cwd=cwd, env=env)
        if outcome.status:
            raise FailedError(None, outcome.output)

    @contextlib.contextmanager
    def trusted(self) -> Iterator[None]:
        """Blame a failure on the machine or the toolchain, since the files are the arena's own."""
        try:
            yield
        except FailedError as failure:
            self.rule_out_machine(failure.output, has_line=False)
            raise BrokenError(failure.output or failure.what or "no message") from None

    def rule_out_machine(self, output: str, has_line: bool) -> None:
        """Raise `MachineError` if a step failed by the machine's doing.

        An error that has a line may be in the entry's own words, so those prove nothing.
        """
        folder = self.workspace.folder
        is_low = shutil.disk_usage(folder).free < self.workspace.limits.written_mb * MB
        says_full = first_match(_DISK_FULL, output)
        # On a full disk, the message itself may be lost.
        if (says_full and not has_line) or (is_low and (says_full or not output)):
            hint = f"make room in {folder.parent}, or set TMPDIR."
            raise MachineError("The disk filled up during a build", hint)
        if not has_line and first_match(_KILLED, output):
            raise killed_from_outside()

    def nearest(self, name: str, to: str) -> str | None:
        """Find the file with this name in the closest folder that holds the file `to`."""
        paths = (str(folder / name) for folder in PurePosixPath(to).parents)
        return next((path for path in paths if path in self.files), None)


@contextlib.contextmanager
def open_job(
    toolchain: Toolchain,
    files: Mapping[str, bytes],
    main: str,
    sandboxed: bool,
    limits: BuildLimits,
) -> Iterator[Job]:
    with open_workspace(sandboxed, limits) as workspace:
        yield Job(workspace, sandboxed, toolchain, files, main)


def on_path(binary: str, name: str) -> Path:
    """Find a program, passing over ccache's stand-ins, which need a folder that builds share."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        found = shutil.which(binary, path=folder)
        if found and Path(found).resolve().name != "ccache":
            return Path(found)
    raise ArenaError(f"{name} is not installed here", f"put {binary} on PATH and try again.")


def ask(binary: Path, *arguments: str, env: Mapping[str, str] = {}) -> str:
    """Ask an installed program about itself, and give all that it prints."""
    try:
        asked = subprocess.run(
            [binary, *arguments],
            cwd=binary.anchor,  # Elsewhere, a project's settings could choose another toolchain.
            env={**os.environ, "LC_ALL": "C", **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise MachineError("A compiler gave no answer", "is the machine overloaded?") from None
    except OSError as error:
        raise BrokenError(error.strerror) from error
    if asked.returncode in FROM_OUTSIDE:
        raise killed_from_outside()
    if asked.returncode:
        raise BrokenError(os.fsdecode(asked.stderr).strip() or f"status {asked.returncode}")
    return os.fsdecode(asked.stdout or asked.stderr).strip()


def own_libraries(program: Path) -> list[str]:
    """List the shared libraries that are installed beside a program."""
    return [str(path) for path in program.resolve().parent.parent.glob("lib*/*.so*")]


def not_fetched(kind: str, name: str, instead: str, output: str = "") -> FailedError:
    return FailedError(f"needs the {kind} {name}, but a build fetches nothing; {instead}", output)


def first_match(pattern: str, output: str) -> re.Match[str] | None:
    """Search a compiler's output, less the ends of lines so long that they could make it slow."""
    return re.search(pattern, "\n".join(line[:1500] for line in output.splitlines()), re.MULTILINE)
