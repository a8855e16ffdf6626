"""What Canvas and Moodle say in the names of a bulk download's files and folders."""

import re
from collections.abc import Collection

from msgspec import Struct

from arena import text
from arena.people import Person, same_name

_ID = r"[1-9][0-9]{0,18}"
# The ids are the first two numbers after the name, since the file's own name may start with more.
# Only in a name such as team_1 does a short number come before two long ones.
_CANVAS_NAME = r"[^\sA-Z.]*?(?:_[0-9]{1,2}(?=_[0-9]{3,}_(?:[0-9]{3,}_|(?:text|link)\.html$)))?"
_CANVAS_FILE = rf"_(?:(?P<number>{_ID})_(?P<own>.+)|(?:text|link)\.html)"
_CANVAS = re.compile(
    rf"(?P<label>(?P<name>{_CANVAS_NAME})(?P<late>_LATE|[_-]late)?_(?P<id>{_ID})){_CANVAS_FILE}"
)
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<label>(?P<late>LATE_)?anon_(?P<code>[0-9A-Za-z]{{5}})){_CANVAS_FILE}"
)
_MOODLE = re.compile(
    rf"(?P<label>(?P<name>.*?)(?:_(?P<id>{_ID}))?)"
    r"_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<own>.*))?"
)
# Canvas adds a count to a name that it has seen before, or a UUID once the count reaches 8.
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_REPEAT = re.compile(rf"(?<=.)-(?:[1-9][0-9]?|{_UUID})(?=(?:\.[A-Za-z]\w*)*$)")


class Name(Struct, frozen=True, kw_only=True):
    """What the name of one file or folder at the top of a download says."""

    key: tuple[str, str]  # is the same for all that one student or group handed in
    label: str
    who: Person = Person()
    own: str = ""  # what the student called it, or nothing for a folder that was made for them
    late: bool = False
    number: int = 0  # Canvas's id for the file, which rises with time
    is_upload: bool = True  # and not text or a link that was typed into the platform


def by_moodle(name: str, teams: Collection[str]) -> Name | None:
    """Read the name of a file or a folder, if Moodle gave it."""
    if not (found := _MOODLE.fullmatch(name)):
        return None
    return Name(
        key=("moodle", found["label"]),
        label=text.one_line(found["label"]),
        who=_on_moodle(text.one_line(found["name"]).strip(), found["id"], teams),
        own=found["own"] or "",
        is_upload=found["plugin"] == "file",
    )


def by_canvas(name: str, teams: Collection[str]) -> Name | None:
    """Read the name of a file, if Canvas gave it."""
    if found := _CANVAS_ANONYMOUS.fullmatch(name):
        return _on_canvas(found, ("anonymous", found["code"]), Person())
    if found := _CANVAS.fullmatch(name):
        # A group's files come once, under the group's name and the id of one member.
        spelt = text.one_line(found["name"])
        who = Person(name=spelt, canvas_id=found["id"], team=_team(spelt, teams))
        return _on_canvas(found, ("canvas", found["id"]), who)
    return None


def before_resubmission(name: str) -> str:
    """Take off what Canvas may have added to a file's name, as in bot-1.py."""
    return _REPEAT.sub("", name, count=1)


def _on_canvas(found: re.Match[str], key: tuple[str, str], who: Person) -> Name:
    return Name(
        key=key,
        label=text.one_line(found["label"]),
        who=who,
        own=found["own"] or "",
        late=bool(found["late"]),
        number=int(found["number"] or 0),
        is_upload=bool(found["own"]),
    )


def _on_moodle(name: str, number: str | None, teams: Collection[str]) -> Person:
    if not number:  # Only the group of those who are in no group has none.
        return Person(team=_team(name, teams) or name)
    if team := _team(name, teams):  # The number is then the group's, though it looks the same.
        return Person(team=team)
    # Older releases repeat a group's files for each member, as in "Team-First Last".
    for hyphen in reversed([at for at, char in enumerate(name) if char == "-"]):
        if team := _team(name[:hyphen], teams):
            return Person(name=name[hyphen + 1 :], moodle_id=number, team=team)
    return Person(name=name, moodle_id=number)


def _team(name: str, teams: Collection[str]) -> str:
    """Give the team of this name as the class list spells it, or the name itself if several fit."""
    fitting = {team for team in teams if same_name(name, team)}
    return name if len(fitting) > 1 else next(iter(fitting), "")
