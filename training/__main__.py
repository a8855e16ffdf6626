"""Usage: python -m training COMMAND."""

from functools import partial
from pathlib import Path

import click

from sample_bots.champion.mind.network import load
from training import measure, process, stopwatch
from training.attack import attackers, exploitability, matches
from training.attack.targets import FOLDERS, WAYS, Way
from training.players import CHAMPION

_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNT = click.IntRange(1)
_seed = click.option("--seed", type=click.IntRange(0), default=1)
_work = click.option(
    "--work",
    type=_FOLDER,
    default=Path(__file__).parent.parent / "build" / "training",
    help="For checkpoints and best responders.",
)
_target = click.option("--target", type=click.Choice(list(FOLDERS)), default="champion")


@click.group(context_settings={"show_default": True})
def training() -> None:
    """Build and measure the champion. To resume a stopped run, give the same command again."""
    process.prepare()


@training.command()
@_seed
@_work
@click.option("--steps", type=_COUNT, default=26_000, help="The other courses are in proportion.")
@click.option("--iterations", type=click.IntRange(3), default=3000, help="For each page.")
@click.option("--data", type=_FOLDER, default=CHAMPION / "data", help="Where to write.")
@click.option("--workers", type=_COUNT, default=2, help="The result is the same with any number.")
def champion(seed: int, work: Path, steps: int, iterations: int, data: Path, workers: int) -> None:
    """Rebuild the champion's data."""
    from training import build  # Only this and `responder` need the `train` extra.

    build.build(build.Plan(seed, steps, iterations), data, work, workers)


@training.command()
@_seed
@_work
@_target
@click.option("--steps", type=_COUNT, default=1000, help="In the first course.")
def responder(seed: int, work: Path, target: str, steps: int) -> None:
    """Train networks to beat a champion heads-up, for `attack responder`."""
    from training import build
    from training.attack.responding import trained_against

    for way in WAYS[target]:
        if _responder(work, way).exists():
            click.echo(f"Keeping {_responder(work, way)}. Delete it to train it again.")
        else:
            build.write(_responder(work, way), trained_against(way, seed, steps, work))


@training.command()
@_seed
@_work
@_target
@click.argument("attacker", type=click.Choice(["responder", "searcher", "turner"]))
@click.option("--matches", "count", type=click.IntRange(2), default=100)
@click.option("--games", type=click.IntRange(3), default=10, help="In each match.")
def attack(seed: int, work: Path, target: str, attacker: str, count: int, games: int) -> None:
    """Play an attacker against a champion, and print its wins."""
    if attacker != "responder":
        make = partial(attackers.searcher if attacker == "searcher" else attackers.turner, target)
    elif all(_responder(work, way).exists() for way in WAYS[target]):
        networks = {way: load(_responder(work, way)) for way in WAYS[target]}
        make = partial(attackers.responder, target, networks)
    else:
        raise click.ClickException(f"There is no responder yet. Run `responder --target {target}`.")
    click.echo(f"The {attacker} won {matches.report(make, target, count, games, seed)}.")


@training.command("exploitability")
@_target
@click.option("--exact-up-to", default=exploitability.EXACT_UP_TO, help="Dice in play.")
@click.option("--least", default=exploitability.LEAST, help="With more, the rarest line searched.")
def exploitability_command(target: str, exact_up_to: int, least: float) -> None:
    """Print what the best opponent gains on a champion's first way of playing, in each round."""
    for line in exploitability.report(target, exact_up_to, least):
        click.echo(line)


@training.command("measure")
@click.argument("parts", nargs=-1, type=click.Choice(list(measure.PARTS)))
@click.option("--games", type=_COUNT, default=1000, help="For each opponent.")
@click.option("--workers", type=_COUNT, default=1)
def measure_command(parts: tuple[str, ...], games: int, workers: int) -> None:
    """Play the champion in the arena, and print its win rates."""
    for part in parts or measure.PARTS:
        for contest in measure.PARTS[part]:
            click.echo(measure.report(contest, games, workers))


@training.command()
@click.option("--games", type=_COUNT, default=100)
def timing(games: int) -> None:
    """Time the champion's moves in the sandbox."""
    for seats in (2, 6):
        click.echo(stopwatch.report(seats, games))


def _responder(work: Path, way: Way) -> Path:
    return work / f"responder-{way}.npz"


if __name__ == "__main__":
    training()
