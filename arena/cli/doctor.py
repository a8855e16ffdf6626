"""`doctor`."""

import click

from arena.cli import options, output
from arena.doctor import checks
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
    output.say(checks.describe_machine(sandboxed))
    findings = checks.try_promises(sandboxed)
    output.say()
    output.say("A bot that tries to")
    for finding in findings:
        output.say(f"  {finding.what:<32} {'is stopped' if finding.holds else 'IS NOT STOPPED'}")
    output.say()
    output.say("Runtimes")
    for runtime in checks.find_runtimes(sandboxed):
        state = "found" if runtime.holds else "missing"
        output.say(f"  {runtime.what:<12} {state:<8} {runtime.detail}".rstrip())
    output.say()
    for caution in checks.cautions():
        output.warn(caution)
    if not sandboxed:
        output.say("The sandbox is off; run only bots that you trust.")
    elif all(finding.holds for finding in findings):
        output.say("The sandbox holds on this machine.")
    else:
        raise ArenaError("The sandbox does not hold here; run no stranger's bot on this machine.")
