"""Usage: python -m training COMMAND."""

from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from training import build, measure, stopwatch

_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNT = click.IntRange(1)
_seed = click.option("--seed", type=click.IntRange(0), default=1)
_work = click.option(
    "--work",
    type=_FOLDER,
    default=build.ROOT / "build" / "training",
    help="For checkpoints and the best responder.",
)


@click.group(context_settings={"show_default": True})
def training() -> None:
    """Build and measure the champion. To resume a stopped run, give the same command again."""
    # The matrices are too small to gain from threads, and the result must not depend on the cores.
    threadpool_limits(1)


@training.command()
@_seed
@_work
@click.option("--steps", type=_COUNT, default=26_000, help="Moves made at each table.")
@click.option("--data", type=_FOLDER, default=build.CHAMPION / "data", help="Where to write.")
def champion(seed: int, work: Path, steps: int, data: Path) -> None:
    """Rebuild the champion's data."""
    build.solve_endgames(data)
    build.train_champion(data, work, seed, steps)


@training.command()
@_seed
@_work
@click.option("--steps", type=_COUNT, default=4_000, help="Moves made at each table.")
def responder(seed: int, work: Path, steps: int) -> None:
    """Train a bot to beat the champion heads-up."""
    build.train_responder(work, seed, steps)


@training.command("measure")
@_work
@click.argument("parts", nargs=-1, type=click.Choice(list(measure.PARTS)))
@click.option("--games", type=_COUNT, default=1000, help="At two seats. Larger tables play half.")
@click.option("--workers", type=_COUNT, default=1)
def measure_command(work: Path, parts: tuple[str, ...], games: int, workers: int) -> None:
    """Play the champion in the arena, and print its win rates."""
    for part in parts or measure.PARTS:
        for contest in measure.PARTS[part]:
            click.echo(measure.report(contest, work, games, workers))


@training.command()
@click.option("--games", type=_COUNT, default=100)
def timing(games: int) -> None:
    """Time the champion's moves in the sandbox."""
    for seats in (2, 6):
        click.echo(stopwatch.report(seats, games))


if __name__ == "__main__":
    training()
