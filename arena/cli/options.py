"""Flags that several commands share."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.errors import UsageError
from arena.perudo.rules import PRESETS
from arena.store.database import Database

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)


def stack(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _remember(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value not in (None, False):
        ctx.meta[f"arena.{parameter.name}"] = value


# These two work before the command's name and after it.
common = stack(
    click.option(
        "--db",
        metavar="PATH|URL",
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


def database(create: bool = False) -> Database:
    ctx = click.get_current_context()
    target = ctx.meta.get("arena.db", os.environ.get("ARENA_DB") or "arena.db")
    return ctx.with_resource(Database(target, create))


def resume_command() -> str:
    """It repeats a `--db`, though not a URL, which may hold a password."""
    target = click.get_current_context().meta.get("arena.db")
    where = "" if target is None else f" --db {'URL' if '://' in target else shlex.quote(target)}"
    return f"`arena tournament --resume{where}`"


def sandboxed() -> bool:
    if click.get_current_context().meta.get("arena.no_sandbox"):
        return False
    word = os.environ.get("ARENA_NO_SANDBOX", "").strip().casefold()
    if word not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise UsageError(f"ARENA_NO_SANDBOX cannot be {word!r}; use 1, or unset it.")
    return word not in ("1", "true", "yes", "on")


def parse_id(typed: str) -> int:
    digits = str(typed).strip().removeprefix("#").replace(",", "")
    if not digits.isdecimal() or len(digits) > 9:
        raise ValueError(f"{typed!r} is not an id; use a number such as 1.")
    return int(digits)


def tournament_option(default: str = "the latest") -> Callable[[Command], Command]:
    return click.option(
        "--tournament",
        "number",
        type=parse_id,
        metavar="ID",
        help=f"Which tournament.  [default: {default}]",
    )


def format_option(*more: str) -> Callable[[Command], Command]:
    choices = click.Choice(["table", "json", *more], case_sensitive=False)
    return click.option("--format", "form", type=choices, default="table", help="How to print it.")


def _complete_preset(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [preset for preset in PRESETS if preset.startswith(start)]


# Values stay text here: `Settings` checks them as it does a file's.
rules_and_limits = stack(
    click.option(
        "--rules",
        metavar="PRESET",
        shell_complete=_complete_preset,
        help=f"One of {', '.join(PRESETS)}.  [default: perudo]",
    ),
    click.option("--rule", metavar="KEY=VALUE", multiple=True, help="Change one option of them."),
    click.option("--move-time", metavar="SECONDS", help="A bot's time for a move.  [default: 1]"),
    click.option("--start-time", metavar="SECONDS", help="Its time to start.  [default: 10]"),
    click.option("--memory", metavar="MB", help="The memory it may hold.  [default: 512]"),
)
config_option = click.option(
    "--config", type=PATH, metavar="FILE.toml", help="Take the rules and limits from this file."
)
no_check_option = click.option("--no-check", is_flag=True, help="Store bots without a trial.")
