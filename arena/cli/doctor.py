"""`doctor`."""

import click

from arena.cli import options, output
from arena.doctor import builds, machine, promises
from arena.errors import ArenaError


@click.command()
@options.common
def doctor() -> None:
    """Try the sandbox on this machine, and list the runtimes and compilers.

    \b
    Example:
      arena doctor
    """
    sandboxed = options.sandboxed()
    output.say(machine.describe(sandboxed))
    findings = []
    for subject, try_promises in (("bot", promises.try_promises), ("build", builds.try_promises)):
        findings += (tried := try_promises(sandboxed))
        output.say()
        output.say(f"A {subject} that tries to")
        for one in tried:
            output.say(f"  {one.what:<32} {'is stopped' if one.holds else 'IS NOT STOPPED'}")
    runtimes = list(machine.find_runtimes(sandboxed))
    for heading, tools in (
        ("Runtimes", runtimes),
        ("Compilers", machine.find_compilers(sandboxed)),
    ):
        output.say()
        output.say(heading)
        for tool in tools:
            state = "found" if tool.found else "missing"
            output.say(f"  {tool.name:<12} {state:<8} {tool.detail}".rstrip())
    output.say()
    for caution in filter(None, [*(runtime.caution for runtime in runtimes), *machine.cautions()]):
        output.warn(caution)
    if not sandboxed:
        output.say("The sandbox is off; run only bots that you trust.")
    elif all(finding.holds for finding in findings):
        output.say("The sandbox holds on this machine.")
    else:
        raise ArenaError("The sandbox does not hold here", "run no stranger's bot on this machine.")
