"""Flags that several commands share."""

import contextlib
import glob
import math
import shlex
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_origin

import click
from click.core import ParameterSource
from click.shell_completion import CompletionItem

from arena import text
from arena.cli import output
from arena.errors import UsageError
from arena.execution.cluster.address import Tls, scheduler_at
from arena.execution.machines import Machines
from arena.perudo.rules import PRESETS
from arena.programs.samples import samples_by_name
from arena.records import GameRecord
from arena.results.choose import WhichLadder, choose
from arena.results.leaderboard import Leaderboard, leaderboard
from arena.results.ratings import catch_up_after_migration
from arena.settings import environment
from arena.settings.file import read_settings
from arena.settings.model import DECLARATIONS, Settings, checked, overridden
from arena.store.database import Database, NoDatabaseError
from arena.workbench import sources
from arena.workbench.contender import Finder
from arena.workbench.home import at_home

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
_OPPOSITES = {"independent_deals": "--duplicate-deals"}


class NumberRange(click.FloatRange):
    """Takes a number in a range. Click's own lets "nan" through: it is not too low or high."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number from {self.min} to {self.max}.", param, ctx)
        return number


def stack(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _remember(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value not in (None, False):
        ctx.meta.setdefault(f"arena.{parameter.name}", {})[ctx] = value


# These two work before the command's name and after it.
common = stack(
    click.option(
        "--db",
        metavar="PATH|URL",
        envvar="ARENA_DB",
        callback=_remember,
        expose_value=False,
        help="The database. Also ARENA_DB.  [default: arena.db]",
    ),
    click.option(
        "--no-sandbox",
        is_flag=True,
        callback=_remember,
        expose_value=False,
        help="Run bots unconfined: only ones that you trust. Also ARENA_NO_SANDBOX=1.",
    ),
)


def database(create: bool = False, migrate: bool = True) -> Database:
    catch_up = partial(catch_up_after_migration, note=output.note)
    opened = Database(_target(), create, migrate=migrate, after_migration=catch_up)
    return click.get_current_context().with_resource(opened)


def database_if_any() -> Database | None:
    """Open the database if there is one, and never leave a new one behind."""
    try:
        return database()
    except NoDatabaseError:
        return None


def finder(chosen: Settings) -> Finder:
    return Finder(database_if_any, chosen, sandboxed())


def _targets() -> dict[ParameterSource | None, str]:
    """Sort out the typed database from the variable's, which each level of a command reads."""
    found = click.get_current_context().meta.get("arena.db", {})
    # Not while parsing: click 8.4.0 doesn't yet know the source in a callback.
    return {ctx.get_parameter_source("db"): target for ctx, target in found.items()}


def _target() -> str:
    found = _targets()
    return found.get(
        ParameterSource.COMMANDLINE, found.get(ParameterSource.ENVIRONMENT, "arena.db")
    )


def resume_command() -> str:
    """Give the command that resumes, with any typed `--db` but a URL: it may hold a password."""
    target = _targets().get(ParameterSource.COMMANDLINE)
    where = "" if target is None else f" --db {'URL' if '://' in target else shlex.quote(target)}"
    return f"`arena tournament --resume{where}`"


def sandboxed() -> bool:
    """Say whether bots are to be confined, which they are unless someone clearly said not."""
    if click.get_current_context().meta.get("arena.no_sandbox"):
        return False
    # Not `envvar`: click 8.2 takes any value of a flag's variable for yes, even "0".
    return environment.sandboxed()


def tournament_option(default: str = "the latest") -> Callable[[Command], Command]:
    return click.option(
        "--tournament",
        "number",
        type=text.parse_id,
        metavar="ID",
        help=f"Which tournament.  [default: {default}]",
    )


def format_option(*more: str) -> Callable[[Command], Command]:
    choices = click.Choice(["table", "json", *more], case_sensitive=False)
    return click.option("--format", "form", type=choices, default="table", help="How to print it.")


def flag_for(key: str) -> str:
    """Spell a setting's key as its flag."""
    return f"--{key.replace('_', '-')}"


def setting_flags(*keys: str, **helps: str) -> Callable[[Command], Command]:
    """Give a command these settings' flags, whose values it passes on to `settings`.

    A keyword replaces the help of that flag, and its default too if it states one.
    """
    return stack(*(_setting_flag(key, helps.get(key)) for key in keys))


def _setting_flag(key: str, own_help: str | None) -> Callable[[Command], Command]:
    declared, default = DECLARATIONS[key], getattr(Settings(), key)
    assert declared.help, f"{key} is for files only"
    words = own_help or declared.help.text
    shown = declared.help.unset or str(default or "").removesuffix(".0")
    if shown and "[default: " not in words:
        words += f"  [default: {shown}]"
    choices = PRESETS if key == "rules" else declared.choices
    container = get_origin(declared.type)
    opposite = _OPPOSITES.get(key, f"--no-{key}")
    # Values stay text here, and None unless given: they are checked as a file's are.
    return click.option(
        flag_for(key) + (f"/{opposite}" if declared.type is bool else ""),
        default=None,
        metavar=declared.help.metavar,
        help=words,
        multiple=container in (tuple, dict),
        callback=(lambda _, __, lists: ",".join(lists) or None) if container is tuple else None,
        shell_complete=lambda _, __, start: [one for one in choices if one.startswith(start)],
    )


def checked_like(key: str) -> Callable[[click.Context, click.Parameter, str | None], Any]:
    """Make a callback that checks and converts another flag's value as this setting's is."""
    check = DECLARATIONS[key].check
    return lambda _, flag, value: None if value is None else check(value, flag.opts[0])


rules_and_limits = setting_flags(
    *("rules", "rule", "move_time", "start_time", "time_bank", "memory", "packages", "max_size")
)
config_option = click.option(
    "--config", type=PATH, metavar="FILE.toml", help="Take the rules and limits from this file."
)
no_check_option = click.option("--no-check", is_flag=True, help="Store bots without a trial.")
save_option = click.option(
    "--save", type=PATH, metavar="FILE", help="Write the games to this file, as JSON Lines."
)


def param_option(words: str) -> Callable[[Command], Command]:
    """Make `--param`, which gives the command `params`, a dict of numbers."""
    return click.option(
        "--param", "params", metavar="NAME=VALUE", multiple=True, callback=_params, help=words
    )


def _params(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> dict[str, float]:
    values: dict[str, float] = {}
    for pair in typed:
        name, _equals, written = (part.strip() for part in pair.partition("="))
        try:
            value = float(written)
        except ValueError:
            value = math.nan
        if not name or not math.isfinite(value):
            raise UsageError(f"--param cannot be {pair!r}", "use NAME=NUMBER, such as doubt=0.3.")
        if values.setdefault(name, value) != value:
            raise UsageError(f"--param gives {name} two values", "give it one.")
    return values


def given(flags: Mapping[str, object]) -> dict[str, object]:
    """Keep the flags that were typed."""
    return {key: value for key, value in flags.items() if value not in (None, ())}


def settings(config: Path | None, flags: Mapping[str, object]) -> Settings:
    """Read the file's settings, if there is one, and let the flags win over them."""
    return overridden(read_settings(config), checked(given(flags), flag_for))


def bench_settings(config: Path | None, flags: Mapping[str, object]) -> Settings:
    """Do as `settings` does, with the file's settings as an author's own machine can take them."""
    return overridden(at_home(read_settings(config), output.warn), checked(given(flags), flag_for))


@contextlib.contextmanager
def saving(path: Path | None) -> Iterator[Callable[[GameRecord], None] | None]:
    """Give a function that saves a game. The file is opened first, so a bad path costs no games."""
    if path is None:
        yield None
        return
    if sources.holds_games(path):
        output.warn(f"This replaces the games in {path}.")
    with path.open("w", encoding="ascii", newline="\n") as file:
        yield lambda record: print(record.to_line(), file=file)


def _complete_file(
    ctx: click.Context, parameter: click.Parameter, start: str
) -> list[CompletionItem]:
    return [CompletionItem(start, type="file")]


def _complete_bot(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    paths = glob.glob(f"{glob.escape(start)}*")
    samples = [name for name in samples_by_name() if name.startswith(start)]
    return sorted({*paths, *samples})


game_argument = click.argument("game", shell_complete=_complete_file)


def bot_argument(name: str, **more: Any) -> Callable[[Command], Command]:
    return click.argument(name, shell_complete=_complete_bot, **more)


def _kept(flag: str, **more: Any) -> Callable[[Command], Command]:
    """Make a flag that is read by a function here, and not passed to the command."""

    def keep(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
        ctx.meta[flag] = value

    return click.option(flag, callback=keep, expose_value=False, **more)


_TLS_FLAGS = {
    "--tls-ca-file": "The cluster's certificate authority.",
    "--tls-cert": "Your certificate for the cluster.",
    "--tls-key": "That certificate's key.",
}
cluster = stack(
    _kept("--cluster", metavar="ADDRESS", help="Play on the Dask scheduler at this address."),
    *(_kept(flag, type=PATH, help=words) for flag, words in _TLS_FLAGS.items()),
)
log_option = click.option("--log", metavar="FILE", help="Append what the workers do to this file.")


def machines(chosen: Settings) -> Machines:
    """Say where to play, by the flags of `cluster` if the command has them."""
    flags = click.get_current_context().meta
    address, tls = flags.get("--cluster"), Tls(*map(flags.get, _TLS_FLAGS))
    if address is None and tls != Tls():
        raise UsageError("The --tls flags go with --cluster", "add that, or leave them out.")
    scheduler = None if address is None else scheduler_at(address, tls)
    return Machines(
        sandboxed=sandboxed(), workers=chosen.workers, warn=output.warn, cluster=scheduler
    )


_ladder = stack(
    click.option(
        "--ladder",
        is_flag=True,
        callback=lambda ctx, _, given: ctx.meta["--season"] or given,
        help="The ladder's, instead.",
    ),
    _kept("--season", metavar="NAME|N", is_eager=True, help="That season's ladder, instead."),
)
competition = stack(tournament_option(), _ladder)
competition_of_bot = stack(tournament_option("wherever it played last"), _ladder)


def read_leaderboard(number: int | None, ladder: WhichLadder) -> Leaderboard:
    with database().read() as tx:
        return leaderboard(tx, choose(tx, number, ladder))
