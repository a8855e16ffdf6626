"""The baseline: JSON lines bounced off two Python children, with no game, sandbox or storage."""

import json
import os
import select
import subprocess
import sys
from itertools import cycle, islice
from time import perf_counter

_ANSWERER = r"""
import json, os, sys
for question in sys.stdin.buffer:
    answer = json.dumps({"id": json.loads(question)["id"], "bid": [3, 4]})
    os.write(1, answer.encode() + b"\n")
"""
_QUESTION = {
    "type": "turn",
    "dice": [1, 2, 3, 4, 5],
    "counts": [5, 5],
    "bids": [[0, 2, 3], [1, 3, 3]],
}
_WARM_UP = 200


def round_trips_a_second(trips: int = 30_000) -> float:
    command, pipe = [sys.executable, "-c", _ANSWERER], subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe) as one,
        subprocess.Popen(command, stdin=pipe, stdout=pipe) as other,
    ):
        lines = [_line_to(one), _line_to(other)]
        _bounce(lines, _WARM_UP)
        started = perf_counter()
        _bounce(lines, trips)
        return trips / (perf_counter() - started)


_Line = tuple[int, int, "select.poll"]


def _line_to(child: "subprocess.Popen[bytes]") -> _Line:
    assert child.stdin
    assert child.stdout
    answers = select.poll()
    answers.register(child.stdout, select.POLLIN)
    return child.stdin.fileno(), child.stdout.fileno(), answers


def _bounce(lines: list[_Line], trips: int) -> None:
    for trip, (ask, hear, answers) in enumerate(islice(cycle(lines), trips)):
        os.write(ask, json.dumps({**_QUESTION, "id": trip}).encode() + b"\n")
        answers.poll(1000)
        json.loads(os.read(hear, 65536))
