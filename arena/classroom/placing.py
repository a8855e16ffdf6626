"""Finds whose each hand-in of a download is. One that is in doubt is placed with nobody."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from arena import text
from arena.classroom.download import Handin, Stray
from arena.contest.lookup import members_called
from arena.people import Match, akin, match, same_name
from arena.store.people import Member


class Placed(Struct, frozen=True):
    handin: Handin
    owner: str
    who: str  # as the organiser knows them
    by_name: bool = False  # The download gives an id, and the roster has none to bear it out.


def place(
    handins: Sequence[Handin], members: Sequence[Member], owners: Collection[str]
) -> tuple[list[Placed], list[Stray]]:
    with_ids = [at for at, handin in enumerate(handins) if handin.who.ids]
    found = match([handins[at].who for at in with_ids], [member.person for member in members])
    by_id = dict(zip(with_ids, found, strict=True))
    # Moodle numbers groups as it does people, so there the name must bear the id out. Blind
    # marking puts one word in place of every name.
    names = Counter(handin.who.name for handin in handins)
    for at, its in by_id.items():
        who = handins[at].who
        is_blind = names[who.name] > 2 or who.name.startswith("Participant")
        if its.known is not None and who.moodle_id and not is_blind:
            by_id[at] = its if akin(who.name, members[its.known].person.name) else Match()
    placed, strays = [], []
    for at, handin in enumerate(handins):
        if at in by_id:
            result = _by_id(handin, by_id[at], members)
        else:
            result = _by_label(handin, members, owners)
        if isinstance(result, Placed):
            placed.append(result)
        else:
            strays += [Stray(path, result) for path in handin.paths]
    return placed, strays


def _by_id(handin: Handin, found: Match, members: Sequence[Member]) -> Placed | str:
    """Give its place, or a sentence on why it has none."""
    if found.known is not None:
        return _with(handin, members[found.known], found.by_name)
    if found.maybe:
        return _in_doubt([members[at] for at in found.maybe])
    who = handin.who
    unknown = f"The roster has no {who.name} with the id {who.canvas_id or who.moodle_id}"
    if who.moodle_id and any(same_name(who.name, member.person.name) for member in members):
        return f"{unknown}; Moodle gives new ids for each assignment, so add this one's worksheet."
    return f"{unknown}."


def _by_label(handin: Handin, members: Sequence[Member], owners: Collection[str]) -> Placed | str:
    label = unicodedata.normalize("NFC", handin.who.team or handin.who.name or handin.label)
    fitting = [member for member in members if member.owner == label]
    if label in owners and not fitting:
        return Placed(handin, label, label)
    fitting = fitting or members_called(label, members)
    if len({member.owner for member in fitting}) > 1:
        return _in_doubt(fitting)
    if fitting:
        return _with(handin, fitting[0], by_name=False)
    return f"Nobody on the roster has the id, name, team or alias {label!r}."


def _with(handin: Handin, member: Member, by_name: bool) -> Placed:
    return Placed(handin, member.owner, member.person.handle, by_name)


def _in_doubt(members: Sequence[Member]) -> str:
    return f"It can't be told whose it is, of {text.listed([str(one.person) for one in members])}."
