"""How an answer is read, and which parts of it a later release must keep."""

import csv
import hashlib
import json
import shlex

from tests.support import ROOT, losses

DATA = ROOT / "tests/release/0002"

# These depend on how the rows are ordered, which may change.
_RANKING = ("rank", "rank_low", "rank_high", "p_first")
# These sat in a tournament with a disqualified bot, whose games their stats may come to leave out.
_BESIDE_THE_DISQUALIFIED = ("bold", "cedar", "mixed", "timid")

# The fields of an export that a digest covers, by the field that holds them. A forfeit's
# `message` is left out, since it is text for people.
_RELEASED = {
    "": "format id tournament match game match_games deal move_seconds rules bots versions seeds "
    "rounds places",
    "rules": "dice max_players aces raise_by open_on_aces palifico calza table_talk",
    "rounds": "game round palifico hands bids end",
    "bids": "seat quantity face say",
    "end": "type seat count loser say fault",
}


def digest(games):
    text = json.dumps(_released(games, ""), sort_keys=True)
    return {"games": len(games), "sha256": hashlib.sha256(text.encode()).hexdigest()}


def _released(value, field):
    if isinstance(value, list):
        return [_released(item, field) for item in value]
    if isinstance(value, dict):
        return {key: _released(value.get(key), key) for key in _RELEASED[field].split()}
    return value


def run(arena, command):
    """A command's status, and its output if that is in a public format."""
    words = shlex.split(command)
    result = arena(*words, status=(0, 1, 2))
    if result.exit_code:
        return {"status": result.exit_code}
    printed = result.stdout.splitlines()
    if words[0] == "export":
        return {"status": 0, "games": [json.loads(line) for line in printed]}
    if words[0] == "grades" or "csv" in words:
        return {"status": 0, "csv": list(csv.reader(printed))}
    return {"status": 0, "json": json.loads(result.stdout)} if "json" in words else {"status": 0}


def get(server, route, token):
    response = server.http.get(route, headers={"Authorization": f"Bearer {token}"} if token else {})
    if response.headers["content-type"] == "application/json":
        return {"status": response.status_code, "json": response.json()}
    saved_as = response.headers.get("content-disposition")
    return {"status": response.status_code, "file": response.text, "saved_as": saved_as}


def changes(new, old, asked):
    """A sentence for each thing that the answer `old` promised and `new` does not keep."""
    if "csv" in old and "csv" in new:
        new, old = ({**one, "csv": _table(one["csv"], len(old["csv"][0]))} for one in (new, old))
    return list(losses(_promised(new), _promised(old), f"{asked}: "))


def _table(table, released_columns):
    header, *rows = table
    cells = [dict(zip(header, map(_cell, row), strict=True)) for row in rows]
    if header[0] == "bot":  # Head-to-head, whose columns are in the order of its rows.
        in_order = header[1 : len(rows) + 1] == [row["bot"] for row in cells]
        return {"columns_follow_rows": in_order, "rows": _by("bot", cells)}
    key = next((key for key in ("owner", "name") if key in header), None)
    return {
        "columns": header[:released_columns],
        "rows": _by(key, cells) if "rank" in header else cells,
    }


def _cell(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


def _by(key, rows):
    """In no order, but so that a row too many still shows."""
    return {"names": sorted(row[key] for row in rows), "of": {row[key]: row for row in rows}}


def _promised(value):
    """`value` with types in the place of what may change, and with its rows found by name."""
    if isinstance(value, list):
        return [_promised(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {
        key: _type(item) if key in (*_RANKING, "error") else _promised(item)
        for key, item in value.items()
    }
    if "error" in value and "detail" in value:
        kept["detail"] = "any"
    if "played_games" in value and isinstance(value["bots"], list):
        kept["bots"] = _by("name", kept["bots"])
    if "first_place" in value:
        kept["first_place"] = _types(value["first_place"])
        if kept["first_place"].get("more_games") in ("int", "NoneType"):
            kept["first_place"]["more_games"] = "int or null"
    if "ahead" in value:
        bots = value["bots"]
        kept["bots"] = sorted(bots)
        kept["ahead"] = {
            bot: dict(zip(bots, row, strict=True))
            for bot, row in zip(bots, value["ahead"], strict=True)
        }
        kept["cycles"] = sorted(map(_from_the_least, value["cycles"]))
    if "bluffs" in value and "move_seconds" in value:
        kept["move_seconds"] = _type(value["move_seconds"])
    if "costliest_calls" in value and value["name"] in _BESIDE_THE_DISQUALIFIED:
        kept |= {side: _types(value[side]) for side in ("bot", "field")}
        kept["costliest_calls"] = _type(value["costliest_calls"])
    if "output" in value and "faults" in value:  # Which few are the latest is not promised.
        kept["faults"] = [_types(fault) for fault in value["faults"][:1]]
        kept["output"] = [_type(printed) for printed in value["output"][:1]]
    if points := value.get("ratings"):  # They may be thinned in another way.
        kept["ratings"] = {**points[-1], "at": _type(points[-1]["at"])}
    return kept


def _from_the_least(cycle):
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]


def _type(value):
    return type(value).__name__


def _types(fields):
    return {key: _type(value) for key, value in fields.items()}
