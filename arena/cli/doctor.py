"""`doctor`."""

import click

from arena.cli import options, output
from arena.doctor import machine, promises
from arena.errors import ArenaError


@click.command()
@options.common
def doctor() -> None:
    """Try the sandbox on this machine, and list the runtimes.

    \b
    Example:
      arena doctor
    """
    sandboxed = options.sandboxed()
    output.say(machine.describe(sandboxed))
    findings = promises.try_promises(sandboxed)
    output.say()
    output.say("A bot that tries to")
    for finding in findings:
        output.say(f"  {finding.what:<32} {'is stopped' if finding.holds else 'IS NOT STOPPED'}")
    output.say()
    output.say("Runtimes")
    runtimes = list(machine.find_runtimes(sandboxed))
    for runtime in runtimes:
        state = "found" if runtime.found else "missing"
        output.say(f"  {runtime.name:<12} {state:<8} {runtime.detail}".rstrip())
    output.say()
    for caution in filter(None, [*(runtime.caution for runtime in runtimes), *machine.cautions()]):
        output.warn(caution)
    if not sandboxed:
        output.say("The sandbox is off; run only bots that you trust.")
    elif all(finding.holds for finding in findings):
        output.say("The sandbox holds on this machine.")
    else:
        raise ArenaError("The sandbox does not hold here", "run no stranger's bot on this machine.")
