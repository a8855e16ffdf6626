"""`roster` and `import`."""

from collections import Counter
from functools import partial
from pathlib import Path

import click

from arena import entries, text
from arena.classroom import roster as enrolment
from arena.classroom.class_list import Choice, read_class_list
from arena.classroom.download import Stray
from arena.classroom.importing import Absent, Imported, import_class
from arena.cli import options, output, sheets
from arena.cli.remedies import REMEDIES
from arena.errors import ArenaError
from arena.programs.submission import RefusedError

columns = options.stack(
    click.option(
        "--name-column",
        metavar="HEADING",
        multiple=True,
        help="The column of names. Give it twice to join two.",
    ),
    click.option("--id-column", metavar="HEADING", help="The column of students' ids."),
    click.option(
        "--encoding", metavar="NAME", help="The file's, such as cp1252.  [default: UTF-8]"
    ),
)


@click.command()
@click.argument("class_list", type=options.PATH, metavar="FILE")
@columns
@click.option("--team-column", metavar="HEADING", help="The column of teams, or none.")
@sheets.output_option("Add the tokens to this file, for Excel.")
@options.common
def roster(
    class_list: Path,
    name_column: tuple[str, ...],
    id_column: str | None,
    team_column: str | None,
    encoding: str | None,
    file: Path | None,
) -> None:
    """Add owners from a class list, and print their tokens as CSV.

    FILE is a Canvas gradebook, a Moodle grading worksheet, or any spreadsheet's CSV or .xlsx.
    Run it again when the class changes. A token can't be shown twice.

    \b
    Example:
      arena roster gradebook.csv --output tokens.csv
    """
    choice = Choice(name=name_column, id=id_column, team=team_column, encoding=encoding)
    listed = read_class_list(class_list, choice)
    taken = [f"{field} from {heading}" for field, heading in listed.columns.items()]
    output.note(f"Took {text.listed(taken, len(taken))}.")
    for sentence in listed.passed_over:
        output.note(sentence)
    hand_out = partial(sheets.write_tokens, enrolment.COLUMNS, file=file)
    done = enrolment.enrol(options.database(create=True), listed, hand_out)
    for sentence in done.changed:
        output.note(sentence)
    count = text.counted(len(listed.people), "student")
    output.note(f"The list has {count}: {done.added} new, and {len(done.changed)} changed.")
    if done.absent:
        who = output.several(done.absent)
        output.warn(f"Not on this list, and kept: {who}. `arena erase` removes a person.")
    for owner in done.deserted:
        output.warn(f"Nobody is left in {owner}, so its entries are in nobody's grade.")
    for owner, who in done.adopted.items():
        output.warn(f"{who} is taken to be the owner {owner}. `arena rename` gives it an alias.")


@click.command("import")
@click.argument("path", type=options.PATH, metavar="ZIP_OR_FOLDER")
@options.no_check_option
@options.config_option
@options.setting_flags("table_size")
@options.rules_and_limits
@options.common
def import_(path: Path, no_check: bool, config: Path | None, **flags: object) -> None:
    """Enter a whole class's bots from a Canvas or Moodle download, or from a folder for each.

    It carries on past a broken entry, and then exits with status 1. Running it again changes
    nothing.

    \b
    Example:
      arena import submissions.zip --config class.toml
    """
    settings, counts = options.settings(config, flags), Counter[str]()
    database = options.database_if_any()
    for told in import_class(database, path, settings, options.sandboxed(), not no_check):
        match told:
            case Imported():
                counts[_tell(told)] += 1
            case Stray():
                output.say(f"Not placed: {told.path}: {told.reason}")
                counts["not placed"] += 1
            case Absent(who) if who:
                output.say(f"The download has nothing from {output.several(who)}.")
    output.say(f"In all: {', '.join(f'{n} {what}' for what, n in counts.items()) or 'nothing'}.")
    if counts["not placed"]:
        output.note("Enter a file that was not placed with `arena submit FILE --owner ID`.")
    if counts.keys() - {"entered", "imported before", "passed over"}:
        click.get_current_context().exit(1)


def _tell(imported: Imported) -> str:
    """Print what became of a hand-in, and give the words to count it under."""
    placed, result = imported.placed, imported.result
    who = placed.who + ", late" * placed.handin.late + ", matched by name" * placed.by_name
    if result == "passed over":
        output.say(
            f"{who}: Passed over, since a later entry was accepted; see `arena submit --owner`."
        )
    if isinstance(result, str):
        return result
    if isinstance(result, ArenaError):
        verdict = "refused" if isinstance(result, RefusedError) else "not checked"
        output.say(f"{who}: {verdict.capitalize()}: {result.sentence(REMEDIES)}")
        return verdict
    output.say(f"{who}: {entries.told(result.version.name, result.version.number, result.change)}")
    for warning in imported.warnings:
        output.warn(f"{placed.who}: {warning}")
    return "entered"
