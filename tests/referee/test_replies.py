"""The reply reader, fuzzed."""

import json
from random import Random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.protocol import MAX_REPLY_BYTES
from arena.referee.faults import Fault
from arena.referee.replies import Answer, ReplyReader
from arena.sandbox.log import Log

GOOD = b'{"id":7,"action":"bid","quantity":3,"face":4,"say":"hi"}\n'
SPLINTERS = [
    *(
        b"{",
        b"}",
        b"[" * 3000,
        b'"',
        b"\\",
        b"\\ud800",
        b"\\u0000",
        b"\xff",
        b"\xef\xbb\xbf",
        b"\n",
    ),
    *(b"\r", b"\0", b",", b":", b"null", b"true", b"1e999", b"NaN", b"-", b".5", b"9" * 5000),
    *(b'"action":', b'"_fault"', b'"kind":"crash",', b'"type":"ready",', b"x" * MAX_REPLY_BYTES),
]
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["bid", "dudo", "ready", "_fault", "crash"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
keys = st.sampled_from(["id", "action", "quantity", "face", "say", "type", "kind", "message"])


def outcomes(chunks):
    """Each reply and at most one fault, all of which must be fit to store."""
    reader, found = ReplyReader(Log(), hosted=True), []
    try:
        for chunk in chunks:
            reader.feed(chunk)
            while reply := reader.next_reply():
                found.append(
                    msgspec.json.encode(reply.move()) if isinstance(reply, Answer) else b"ready"
                )
    except Fault as fault:
        found.append(f"{fault.kind} {fault.what} {fault.detail}".encode())
    return found


def test_mangled_replies_give_only_replies_or_faults_however_they_are_split():
    random = Random(1)
    seen = set()
    for _ in range(4000):
        data = GOOD * 2
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(data))
            data = data[:at] + random.choice(SPLINTERS) + data[at + random.randint(0, 6) :]
        cut = random.randrange(len(data))
        whole = outcomes([data])
        assert outcomes([data[:cut], data[cut:]]) == whole
        seen.update(one[:8] for one in whole)
    assert seen >= {b'{"quanti', b"protocol"}


@settings(max_examples=150)
@given(st.dictionaries(keys, values))
def test_any_object_with_an_action_is_answered_at_once(changes):
    fields = {**json.loads(GOOD), **changes}
    assert len(outcomes([json.dumps(fields).encode() + b"\n"])) == 1


def test_a_reply_may_be_exactly_as_long_as_the_limit():
    line = GOOD.strip().ljust(MAX_REPLY_BYTES)
    assert len(outcomes([line + b"\n"])) == 1
    assert outcomes([line + b" \n"]) == []


@pytest.mark.parametrize("hosted", [True, False])
def test_only_the_python_host_gets_its_rounds_again_and_only_once(hosted):
    asked = []
    reader = ReplyReader(Log(), hosted, recall=lambda: asked.append(True))
    reader.feed(b"_history\n" * 3)
    assert (reader.next_reply(), len(asked)) == (None, hosted)
