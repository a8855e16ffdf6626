"""`grades` and `feedback`."""

from collections.abc import Sequence
from pathlib import Path

import click

from arena import text
from arena.classroom import gradebook
from arena.classroom import grades as grading
from arena.classroom.class_list import Choice
from arena.classroom.gradebook import Filled, Scale
from arena.classroom.grades import Grade, Measure
from arena.cli import options, output, sheets
from arena.cli.contest import require_web, warn_if_held
from arena.cli.roster import columns
from arena.errors import UsageError
from arena.results.choose import WhichLadder, choose, choose_whole_field
from arena.store.competitions import Competition


@click.command()
@options.competition
@click.option("--into", type=options.PATH, metavar="FILE", help="Fill a column of this gradebook.")
@click.option("--column", metavar="NAME", help="That column's heading.")
@click.option("--scale", metavar="RATE=POINTS,...", help="Points by win rate, as in 0=40,0.5=100.")
@click.option(
    "--by",
    type=click.Choice(["win-rate", "strength"]),
    help="What the scale reads.  [default: win-rate]",
)
@columns
@sheets.output_option("Save it to this file, for Excel or to import.")
@options.common
def grades(
    number: int | None,
    ladder: WhichLadder,
    into: Path | None,
    column: str | None,
    scale: str | None,
    by: Measure | None,
    name_column: tuple[str, ...],
    id_column: str | None,
    encoding: str | None,
    file: Path | None,
) -> None:
    """Print a CSV with a row for each student, or your own gradebook with a column filled in.

    The scale runs in straight lines between its points, and is flat past its ends. No entry
    scores 0.

    \b
    Example:
      arena grades --output grades.csv
      arena grades --into gradebook.csv --column Perudo --scale 0=40,0.5=100 -o filled.csv
    """
    choice = Choice(name=name_column, id=id_column, encoding=encoding)
    if any((into, column, scale, by, choice != Choice())) and not (into and column and scale):
        raise UsageError(
            "Filling a gradebook takes --into, --column and --scale", "give all three."
        )
    with options.database().read() as tx:
        chosen = (choose_whole_field if into else choose)(tx, number, ladder)
        found = grading.grades(tx, chosen)
    if into and column and scale:
        points = grading.points(found, chosen, Scale.parse(scale), by)
        as_workbook = bool(file and file.suffix.lower() == ".xlsx")
        _print_filled(gradebook.fill(into, column, points, choice, as_workbook), file, as_workbook)
        if absent := [grade.who for grade in found if grade.status in ("no entry", "refused")]:
            output.note(f"Scored 0, with no entry that was accepted: {output.several(absent)}.")
        if unscored := [str(person) for person, its in points if its is None]:
            output.warn(f"Left as they were, with no result yet: {output.several(unscored)}.")
    else:
        sheets.write(grading.COLUMNS, grading.rows(found), file)
        if chosen.stages:
            output.warn(
                "Later stages have stronger opponents, so go by rank or strength, not win rate."
            )
    unfinished = not (chosen.complete or chosen.is_ladder)
    output.note(f"From: {chosen.title}{', which is unfinished' * unfinished}.")
    _warn_of_loose_ends(found, chosen)


def _print_filled(filled: Filled, file: Path | None, as_workbook: bool) -> None:
    if file:
        sheets.save(file, filled.content, like=filled.content[: 2 if as_workbook else 20])
    else:
        click.echo(filled.content, nl=False)
    output.note(f"Filled {text.counted(filled.filled, 'cell')} of {filled.column}.")
    if filled.strangers:
        output.warn(f"Not on the roster, so left as they were: {output.several(filled.strangers)}.")
    if filled.replaced:
        output.warn(f"Replaced what was there for {output.several(filled.replaced)}.")
    if filled.exceeded is not None:
        output.warn(f"Some get more than the column's maximum of {filled.exceeded:g} points.")
    if filled.excused:
        who = output.several(filled.excused)
        output.note(f"Excused in the gradebook, so left as they were: {who}.")
    if filled.missing:
        output.warn(f"Not in the gradebook: {output.several(filled.missing)}.")


def _warn_of_loose_ends(found: Sequence[Grade], graded: Competition) -> None:
    if waiting := [grade.who for grade in found if grade.waiting]:
        said = f"The current version has not played for {output.several(waiting)}."
        remedy = f" `arena tournament --join --tournament {graded.number}` plays it."
        output.warn(said + remedy * bool(graded.setup.against))
    if older := [grade.who for grade in found if grade.standing and grade.refusal]:
        output.warn(
            f"Graded on an earlier entry, as the latest was refused: {output.several(older)}."
        )
    if late := [grade.who for grade in found if grade.upload and grade.upload.late]:
        output.note(f"Late, with no penalty: {output.several(late)}.")


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.competition
@options.common
def feedback(folder: Path, number: int | None, ladder: WhichLadder) -> None:
    """Write a folder for each student or team, with their result, faults, habits and replays.

    \b
    Example:
      arena feedback feedback
    """
    require_web()
    from arena.web.report import write_feedback

    with options.database().read() as tx:
        chosen = choose_whole_field(tx, number, ladder)
        written = list(write_feedback(tx, chosen, grading.grades(tx, chosen), folder))
    output.say(
        f"Wrote {text.counted(len(written), 'folder')} in {folder}. Each opens at index.html."
    )
    warn_if_held(chosen)
