"""Picks the launcher, and refuses where the kernel can't confine."""

import platform
import sys

from arena.errors import ArenaError, Remedy
from arena.sandbox.process import Launcher
from arena.sandbox.tree import BuildLimits, PortableTree
from arena.sandbox.workspace import Workspace


def open_launcher(sandboxed: bool, settle_access_times: bool = False) -> Launcher:
    # The imports wait until here because each side needs what the other's system may lack.
    if not sandboxed:
        from arena.sandbox.portable import PortableLauncher

        return PortableLauncher()
    require_sandbox()
    from arena.sandbox.linux.launcher import SandboxLauncher

    return SandboxLauncher(settle_access_times)


def open_workspace(sandboxed: bool, limits: BuildLimits) -> Workspace:
    if not sandboxed:
        return Workspace(PortableTree, limits)
    require_sandbox()
    from arena.sandbox.linux.tree import ConfinedTree

    return Workspace(ConfinedTree, limits)


def require_sandbox() -> None:
    if obstacle := sandbox_obstacle():
        raise ArenaError(f"The sandbox can't run here: {obstacle}", Remedy.SKIP_THE_SANDBOX)


def sandbox_obstacle() -> str | None:
    """Say why this machine can't confine a process, and what would mend that."""
    if not sys.platform.startswith("linux"):
        return f"it needs Linux, and this is {platform.system()}"
    if sys.maxsize < 2**32:
        return "it needs a 64-bit Python"
    try:
        from arena.sandbox.linux import landlock
    except ImportError as error:
        return f"this Python was built without {error.name}; use your distribution's, or conda's"
    if not landlock.abi():
        return (
            "the kernel offers no Landlock; use Linux 5.13 or later with landlock in its lsm= "
            "list, and in a container, a seccomp profile that allows it"
        )
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError, OSError):
        return "libseccomp is missing; install it (libseccomp2 on Debian and Ubuntu)"
    return None
