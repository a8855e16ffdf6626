"""`serve`, `ladder` and `report`."""

from importlib.util import find_spec
from pathlib import Path

import click

from arena import text
from arena.cli import options, output, ratings
from arena.errors import ArenaError, UsageError
from arena.execution.worker_log import log_to
from arena.ladder.run import run_ladder
from arena.results.choose import WhichLadder, choose
from arena.results.saved import SavedGames
from arena.store.competitions import Competition
from arena.workbench import sources

_file = click.argument("file", required=False, type=options.PATH, metavar="[FILE.toml]")


def require_web() -> None:
    if not all(map(find_spec, ("fastapi", "jinja2", "python_multipart", "tomli_w", "uvicorn"))):
        raise ArenaError("This needs the web pages", "install perudo-arena with its [web] extra.")


@click.command()
@_file
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="P", show_default=True)
@click.option("--tls-cert", type=options.PATH, help="Serve HTTPS with this certificate.")
@click.option("--tls-key", type=options.PATH, help="That certificate's key.")
@click.option(
    "--root-path", default="", metavar="/PATH", help="The path under which a proxy shows the site."
)
@options.setting_flags("signup", "private")
@options.config_option
@options.common
def serve(
    file: Path | None,
    host: str,
    port: int,
    tls_cert: Path | None,
    tls_key: Path | None,
    root_path: str,
    config: Path | None,
    **flags: object,
) -> None:
    """Serve the contest's site, where entrants upload bots and all can follow the results.

    \b
    Example:
      arena serve contest.toml
    """
    if file and config:
        raise UsageError("Give the contest's file once: by itself, or with --config.")
    require_web()
    from arena.web.server import listen, run

    settings = options.settings(file or config, flags)
    with listen(host, port, tls_cert, tls_key, root_path, output.warn) as listener:
        run(listener, options.database(create=True), settings, options.sandboxed(), output.note)


@click.command()
@_file
@options.setting_flags("games", "workers", "score", games="Each version's share of games.")
@options.setting_flags("season")
@click.option("--until-idle", is_flag=True, help="Stop once all have had their share.")
@options.cluster
@options.log_option
@options.common
def ladder(
    file: Path | None,
    until_idle: bool,
    log: str | None,
    **flags: object,
) -> None:
    """Keep the active bots playing and rated, until it is stopped.

    \b
    Example:
      arena ladder contest.toml
    """
    settings = options.settings(file, flags)
    machines = options.machines(settings)
    if settings.listed or settings.against:
        output.warn("The ladder plays all the active bots; `bots` and `against` are for the final.")
    if not machines.sandboxed:
        output.warn("The sandbox is off, so these bots, and any uploaded, can do all that you can.")
    if log:
        log_to(log)
    idle = False
    for played in run_ladder(options.database(create=True), settings, machines):
        if played:
            output.note(f"Played {text.counted(played.games, 'game')} among {played.bots} bots.")
        elif until_idle:
            break
        elif not idle:
            output.note("There is nothing to play; waiting for new bots.")
        idle = not played
    ratings.print_ratings(options.read_leaderboard(None, ladder=True), "table")


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.argument("file", required=False, type=options.PATH, metavar="[FILE]")
@options.competition
@click.option(
    "--replays",
    type=click.IntRange(0, 10_000),
    default=60,
    metavar="N",
    show_default=True,
    help="The most games to include.",
)
@options.common
def report(
    folder: Path, file: Path | None, number: int | None, ladder: WhichLadder, replays: int
) -> None:
    """Write the results, or those of a FILE of games, as a static site, which opens from disk.

    \b
    Example:
      arena report results
      arena report results games.jsonl
    """
    require_web()
    from arena.web.report import write_report, write_saved_report

    if folder.is_file():
        hint = "name the folder first, as in `arena report results games.jsonl`."
        raise UsageError(f"{folder} is a file, and a report needs a folder", hint)
    if file:
        if number is not None or ladder:
            raise UsageError("--tournament and --ladder are for the database", "leave them out.")
        saved = SavedGames(text.one_line(file.name), sources.read_file(str(file)))
        output.say(f"Open {write_saved_report(saved, folder, replays)}")
        return
    with options.database().read() as tx:
        chosen = choose(tx, number, ladder)
        output.say(f"Open {write_report(tx, chosen, folder, replays)}")
    warn_if_held(chosen)


def warn_if_held(shown: Competition) -> None:
    if shown.held:
        output.warn(
            f"{shown.title} is held. Its seed is left out, but the replays show some of its dice, "
            "so hand them out only once every late entry has played."
        )
